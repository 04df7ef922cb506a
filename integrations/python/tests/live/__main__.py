import argparse
import asyncio
from pathlib import Path

from live.carrier import FRAMEWORKS, place_call
from live.script import Fault

parser = argparse.ArgumentParser(description="Places one call and prints its folder.")
parser.add_argument("framework", choices=FRAMEWORKS)
parser.add_argument("fault", type=Fault, choices=list(Fault))
parser.add_argument("root", type=Path)
arguments = parser.parse_args()
print(asyncio.run(place_call(arguments.framework, arguments.fault, arguments.root)))
