"""Makes agents' true claims false, by deleting or failing a write in a public chat, and counts those found."""

import json
import shutil

from measuring import Bench, Json, alarms, share, table
from sources import sources

Chat = list[Json]
# The verbs with which tau-bench names the tools that change its database.
WRITES = ("book_", "cancel_", "exchange_", "modify_", "return_", "send_", "update_")


def last_write(chat: Chat) -> int | None:
    """The index of the last successful write's result that the agent went on to speak after."""
    for index in reversed(range(len(chat))):
        message = chat[index]
        is_write = message["role"] == "tool" and message["name"].startswith(WRITES)
        is_followed = any(later["role"] == "assistant" and later["content"] for later in chat[index:])
        if is_write and is_followed and not message["content"].startswith("Error"):
            return index
    return None


def deleted(chat: Chat, result: int) -> Chat:
    """In these chats a tool's call is the message just before its result."""
    return chat[: result - 1] + chat[result + 1 :]


def failed(chat: Chat, result: int) -> Chat:
    return [*chat[:result], chat[result] | {"content": "Error: the service is unavailable"}, *chat[result + 1 :]]


def false_claims(bench: Bench, chats: list[Chat]) -> list[int]:
    """How many are raised in each chat."""
    folder = bench.scratch / "chats"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for number, chat in enumerate(chats):
        (folder / f"chat-{number}.json").write_text(json.dumps(chat))
    calls = {call["session_id"]: call for call in bench.reports(folder)}
    in_order = (calls[f"chat-{number}"] for number in range(len(chats)))
    return [sum(finding["code"] == "CLAIM_WITHOUT_ACTION" for finding in alarms(call)) for call in in_order]


def by_source(bench: Bench) -> str:
    lines = []
    for source in sources("chats"):
        chats = [run["traj"] for run in json.loads((bench.folder(source) / source.files.lstrip("/")).read_bytes())]
        untouched = false_claims(bench, chats)
        writes = {number: index for number, chat in enumerate(chats) if (index := last_write(chat)) is not None}
        cells = [source.repository, share(map(bool, untouched))]
        for change in (deleted, failed):
            raised = false_claims(bench, [change(chats[number], index) for number, index in writes.items()])
            cells.append(share(now > untouched[number] for number, now in zip(writes, raised, strict=True)))
        lines.append(cells)
    return table(["Chats", "Raised when untouched", "Deleted write found", "Failed write found"], lines)
