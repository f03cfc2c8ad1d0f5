"""What a French text must have in common with its English one."""

import re

MUST_MATCH = {
    "placeholders": r"\{[A-Za-z_][^{}]*\}",
    "code spans": r"`[^`]*`",
    "links": r"\]\([^)]*\)|https?://[^\s)>]+",
    "tags": r"</?(?:b|code|details|summary)\b[^>]*>",
    "formulas": r"\$+[^$]*\$+",
    "openings": r"\A(?:#+|[-|>]|\d+\.) ",
    "table columns": r"(?<=\S) \| ",
}


def differences(english, french):
    """The names of the things that differ. A placeholder may group its digits in another way."""
    found = []
    for name, pattern in MUST_MATCH.items():
        texts = [english, french]
        if name == "placeholders":  # a formula has braces of its own
            texts = [re.sub(MUST_MATCH["formulas"], "", text) for text in texts]
        ours, theirs = (sorted(map(_plain, re.findall(pattern, text))) for text in texts)
        if ours != theirs and (name != "placeholders" or set(ours) != set(theirs)):
            found.append(name)
    if _figures(english) != _figures(french):
        found.append("figures")
    words = re.sub(r"`[^`]*`|\$+[^$]*\$+|\{[^{}]*\}|<[^>]*>|\]\([^)]*\)", "x", french)
    if french != english and re.search(r" [:;?!»%]|« ", words):
        found.append("a space that can break before : ; ? ! » % or after «")
    return found


def _plain(part):
    part = part.replace(" --language fr", "").replace("my-work/fr", "my-work")
    part = re.sub(r"\\text\{[^}]*\}", "", part)
    return (
        re.sub(r"(?<=\d)(\{,\}|\\,|\.)(?=\d)", "", part)
        .replace(":,", ":")
        .replace(":_", ":")
        .replace(":}", "}")
    )


def _figures(text):
    joined = re.sub(r"(?<=\d)([.,\u202f\xa0]|\{,\}|\\,)(?=\d)", "", text)
    return sorted(re.findall(r"\d+", joined))
