"""Keeps the interpreter busy with mixed work for as many seconds of CPU time as the argument says."""

import json
import re
import sys
import time


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def one_round():
    entities = {f"entity {i}": [i, i * 0.5, str(i * i)] for i in range(3000)}
    text = json.dumps(entities)
    words = sorted(re.findall(r"\w+", text), key=lambda word: word[::-1])
    return fibonacci(22) + len(json.loads(text)) + sum(len(word) for word in words)


while time.process_time() < float(sys.argv[1]):
    one_round()
print(json.dumps({"process_ns": time.process_time_ns()}))
