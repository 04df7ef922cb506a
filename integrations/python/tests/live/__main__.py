import argparse
import asyncio
from pathlib import Path

from live.carrier import FRAMEWORKS, SPEECH_TO_SPEECH, place_call
from live.script import Fault

parser = argparse.ArgumentParser(description="Places one call and prints its folder.")
parser.add_argument("stack", choices=FRAMEWORKS + SPEECH_TO_SPEECH)
parser.add_argument("fault", type=Fault, choices=list(Fault))
parser.add_argument("root", type=Path)
arguments = parser.parse_args()
print(asyncio.run(place_call(arguments.stack, arguments.fault, arguments.root)))
