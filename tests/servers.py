"""Loopback servers: a small web with a SearXNG-style search, and a scripted Ollama."""

import json
import re
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass
class Seen:
    path: str
    query: dict
    headers: dict
    body: object
    time: float


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if len(raw) < int(self.headers.get("Content-Length", 0)):
            return  # the client was killed
        self.query = {name: values[0] for name, values in parse_qs(url.query).items()}
        self.body = json.loads(raw) if raw else None
        self.server.seen.append(Seen(url.path, self.query, dict(self.headers), self.body, time.monotonic()))
        route = self.server.routes.get(url.path)
        with suppress(ConnectionError):
            if callable(route):
                route(self)
            else:
                self.reply(route or "Nothing here", 200 if route else 404)

    do_POST = do_GET

    def begin(self, status=200, kind="text/html; charset=utf-8", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()

    def reply(self, body, status=200, kind="text/html; charset=utf-8", **headers):
        if isinstance(body, dict):
            body, kind = json.dumps(body), "application/json"
        data = body.encode() if isinstance(body, str) else body
        self.begin(status, kind, Content_Length=len(data), **headers)
        self.wfile.write(data)


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.routes, self.seen = {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def hits(self, path):
        return [seen for seen in self.seen if seen.path == path]

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


def html(title, *paragraphs):
    body = "".join(text if text.startswith("<") else f"<p>{text}</p>" for text in paragraphs)
    return f"<html><head><title>{title}</title></head><body><article><h1>{title}</h1>{body}</article></body></html>"


class Web(Server):
    def __init__(self, pages=()):
        super().__init__()
        self.listed = {}
        self.routes["/search"] = self.search
        for path, (title, *paragraphs) in dict(pages).items():
            self.add(path, title, *paragraphs)

    def add(self, path, title, *paragraphs):
        self.routes[path] = html(title, *paragraphs)
        self.listed[path] = (title, " ".join(paragraphs))

    def search(self, request):
        stems = {word[:5] for word in re.findall(r"\w{4,}", request.query["q"].lower())}
        scores = {path: sum(stem in " ".join(page).lower() for stem in stems) for path, page in self.listed.items()}
        best = sorted(filter(scores.get, scores), key=lambda path: -scores[path])[:10]
        results = [{"url": self.url + p, "title": self.listed[p][0], "content": self.listed[p][1][:200]} for p in best]
        request.reply({"results": results, "unresponsive_engines": []})


def purpose(body):
    """What a chat request asks for: its schema's first field, or else what its prompt says."""
    system, prompt = body["messages"][0]["content"], body["messages"][-1]["content"]
    if body.get("format"):
        return "cells" if "for a table's row" in prompt else next(iter(body["format"]["properties"]))
    if prompt.endswith("understand, decide."):
        return "advice"
    if "Reply with one word:" in prompt:
        return "kind" if prompt.startswith("Message:") else "operation"
    if prompt.endswith(("Reply yes or no.", "Reply with one word.")):
        return "opinion"
    by_system = {"Answer in one word.": "offhand", "You plan research.": "next_areas"}
    return "section" if prompt.startswith("The report answers:") else by_system.get(system, "answer")


def plan(*titles):
    return {"areas": [{"title": title, "query": title.lower()} for title in titles]}


def faithful(body):
    """Behaves as a plain model would: takes a message as it is, plans five areas, and repeats the nearest note."""
    prompt = body["messages"][-1]["content"]
    message = "".join(re.findall(r"^Message: (.*)", prompt, re.MULTILINE))
    later = ["Birth policies", "African growth", "Census methods", "Life expectancy", "Labour shortages"]
    replies = {
        "questions": {"questions": [message], "keywords": message},
        "look_ups": {"look_ups": [prompt, f"{prompt}?"]},
        "steps": {"steps": []},
        "name": {"name": ""},
        "short_answer": {"short_answer": ""},
        "action": {"action": "give up", "input": ""},
        "operands": {"operands": []},
        "answered": {"answered": True, "missing": ["carbon taxes"]},
        "wishes": {"wishes": [], "task": "explain", "things": [], "aspects": []},
        "cells": {},
        "areas": plan(
            "Peak population date", "Fertility rates", "Ageing societies", "Migration flows", "China's decline"
        ),
    }
    if purpose(body) in replies:
        return json.dumps(replies[purpose(body)], indent=2)
    if purpose(body) in ("opinion", "kind", "operation", "offhand", "advice"):
        return "Yes" if purpose(body) == "opinion" else "fact"
    if purpose(body) == "next_areas":
        return "".join(f"{number}. {title}\n" for number, title in enumerate(later, 1))
    if purpose(body) == "section":
        return "\n".join(f"{n}. {note}" for n, note in enumerate(re.findall(r"^- (?:[^.:]*: )?(.*)", prompt, re.M), 1))
    notes, _, question = prompt.partition("\n\nQuestion: ")
    lines = [re.sub(r"^[^.:]*: |^- ", "", line) for line in notes.split("\n")[1:] if not line.startswith("[")]
    asked = set(re.findall(r"\w{4}", question.partition("\n")[0].lower()))
    said = [sentence for line in lines for sentence in re.split(r"(?<=\.) ", line)]
    return max(said, key=lambda sentence: sum(stem in sentence.lower() for stem in asked))


class Ollama(Server):
    """`script` maps a chat request to the reply's text. Replies stream word by word, and obey stop words."""

    def __init__(self, port=0):
        super().__init__(port)
        self.says = {}  # by purpose: a reply, a dictionary for JSON, or a list of them whose last is repeated
        self.script = self.scripted
        self.models = {"tiny:1b": {}}
        self.tokens_per_second = 10
        self.context = 4096
        self.reads_per_second = 5000
        self.routes = {"/api/tags": self.tags, "/api/show": self.show, "/api/chat": self.chat, "/api/pull": self.pull}
        self.routes["/api/ps"] = lambda request: request.reply({"models": []})

    @property
    def chats(self):
        return [seen.body for seen in self.hits("/api/chat") if seen.body.get("messages")]

    def prompts(self, wanted):
        return [body["messages"][-1]["content"] for body in self.chats if purpose(body) == wanted]

    def scripted(self, body):
        reply = self.says.get(purpose(body))
        if isinstance(reply, list):
            reply = reply.pop(0) if len(reply) > 1 else reply[0]
        return faithful(body) if reply is None else json.dumps(reply) if isinstance(reply, dict) else reply

    def tags(self, request):
        request.reply({"models": [{"name": name, "model": name, **extra} for name, extra in self.models.items()]})

    def show(self, request):
        name = request.body["model"]
        if name not in self.models:
            return request.reply({"error": f"model '{name}' not found"}, 404)
        info = {"general.architecture": "llama", "llama.context_length": self.context}
        able = ["embedding" if "embed" in name else "completion", *["thinking"] * ("think" in name)]
        return request.reply({"model_info": info, "capabilities": able})

    def pull(self, request):
        request.begin(kind="application/x-ndjson")
        for done in (0, 50, 100):
            self.send(request, status="pulling", total=100, completed=done)
        self.models[request.body["model"]] = {}
        self.send(request, status="success")

    def chat(self, request):
        text = self.script(request.body) if request.body.get("messages") else ""
        if callable(text):
            return text(request)
        for stop in request.body["options"].get("stop", []):
            text = text.partition(stop)[0]
        request.begin(kind="application/x-ndjson")
        pieces = re.findall(r"\s*\S+", text)
        for piece in pieces:
            self.say(request, piece)
        written = max(10, len(pieces))
        counts = {"prompt_eval_count": len(str(request.body["messages"])) // 4, "eval_count": written}
        counts["prompt_eval_duration"] = int(counts["prompt_eval_count"] / self.reads_per_second * 1e9)
        duration = int(written / self.tokens_per_second * 1e9)
        return self.say(request, "", done=True, done_reason="stop", eval_duration=duration, **counts)

    def say(self, request, text, **fields):
        self.send(request, message={"role": "assistant", "content": text}, **{"done": False, **fields})

    def send(self, request, **fields):
        request.wfile.write(json.dumps(fields).encode() + b"\n")
