"""The processes that peers.py starts. Each imports only what it needs, since imports are timed too."""

import json
import sys
from pathlib import Path

IN_FLIGHT = 64


def load(folder):
    with Path(folder, "work.jsonl").open(encoding="utf-8") as file:
        return Path(folder, "shared.txt").read_text(encoding="utf-8"), [json.loads(line) for line in file]


def shipped(order):
    return sorted((line["sku"], line["quantity"]) for line in order["lines"])


def opening(shared, row):
    """A single message goes with the prompt, and a conversation under it."""
    if len(row["said"]) == 1:
        return [], [shared + row["said"][0]]
    return [{"role": "system", "content": shared}], row["said"]


def serve(folder, latency):
    """An OpenAI-compatible stub that gives every case its key's answer."""
    import asyncio
    import re

    shared, work = load(folder)
    answers = {tuple(row["said"][:n]): json.dumps(key) for row in work for n, key in enumerate(row["keys"], 1)}

    async def talk(reader, writer):
        try:
            while head := await reader.readuntil(b"\r\n\r\n"):
                request = await reader.readexactly(int(re.search(rb"(?i)content-length: (\d+)", head)[1]))
                sent = json.loads(request)["messages"]
                said = tuple(one["content"].removeprefix(shared) for one in sent if one["role"] == "user")
                message = {"role": "assistant", "content": answers[said]}
                choice = {"index": 0, "message": message, "finish_reason": "stop"}
                usage = {"prompt_tokens": 1500, "completion_tokens": 60, "total_tokens": 1560}
                body = json.dumps({"id": "stub", "model": "stub", "choices": [choice], "usage": usage}).encode()
                await asyncio.sleep(float(latency))
                writer.write(
                    b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
                    % (len(body), body)
                )
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()

    async def listen():
        server = await asyncio.start_server(talk, "127.0.0.1", 0, backlog=4 * IN_FLIGHT)
        print(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1", flush=True)
        await server.serve_forever()

    asyncio.run(listen())


def bare(folder, url):
    """The floor: threads, http.client, and one line appended for each case."""
    from http.client import HTTPConnection
    from threading import Thread

    shared, work = load(folder)
    rows, right = iter(work), []

    def ask(log):
        connection = HTTPConnection(url.split("/")[2])
        for row in rows:
            messages, said = opening(shared, row)
            for text, key in zip(said, row["keys"], strict=True):
                messages.append({"role": "user", "content": text})
                body = json.dumps({"model": "stub", "messages": messages}).encode()
                connection.request("POST", "/v1/chat/completions", body, {"Content-Type": "application/json"})
                reply = json.loads(connection.getresponse().read())["choices"][0]["message"]["content"]
                messages.append({"role": "assistant", "content": reply})
                right.append(shipped(json.loads(reply)) == shipped(key))
                log.write(json.dumps({"id": row["id"], "reply": reply}).encode() + b"\n")

    with Path(folder, "bare.jsonl").open("ab", buffering=0) as log:
        threads = [Thread(target=ask, args=(log,)) for _ in range(min(IN_FLIGHT, len(work)))]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert len(right) >= len(work) and all(right)


def peer(folder, url):
    from openai import AsyncOpenAI
    from pydantic_evals import Case, Dataset
    from pydantic_evals.evaluators import Evaluator

    shared, work = load(folder)
    client = AsyncOpenAI(base_url=url, api_key="none")

    class SameOrder(Evaluator):
        def evaluate(self, ctx):
            return [shipped(json.loads(reply)) for reply in ctx.output] == list(map(shipped, ctx.expected_output))

    async def ask(own):
        (messages, said), replies = opening(shared, {"said": own}), []
        for text in said:
            messages.append({"role": "user", "content": text})
            completion = await client.chat.completions.create(model="stub", messages=messages)
            replies.append(completion.choices[0].message.content)
            messages.append({"role": "assistant", "content": replies[-1]})
        return replies

    cases = [Case(name=row["id"], inputs=row["said"], expected_output=row["keys"]) for row in work]
    dataset = Dataset(name="orders", cases=cases, evaluators=[SameOrder()])
    report = dataset.evaluate_sync(ask, max_concurrency=IN_FLIGHT, progress=False)
    assert sum(case.assertions["SameOrder"].value for case in report.cases) == len(work)


def measure(codes, *command):
    """Print the wall seconds, CPU seconds and peak megabytes of a command, which must exit with one of `codes`."""
    import resource
    import subprocess
    from time import perf_counter

    began = perf_counter()
    code = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL).returncode
    assert str(code) in codes, f"exit {code}: {command}"
    wall, usage = perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(json.dumps([wall, usage.ru_utime + usage.ru_stime, megabytes]))


if __name__ == "__main__":
    {"serve": serve, "bare": bare, "peer": peer, "measure": measure}[sys.argv[1]](*sys.argv[2:])
