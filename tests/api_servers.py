"""Loopback stand-ins for OpenAI and Anthropic, written from their API references."""

import json
import re

from .servers import Server, faithful


def scripted(body, schema):
    return faithful({"messages": body["messages"], **({"format": schema} if schema else {})})


class Hosted(Server):
    def __init__(self):
        super().__init__()
        self.script = scripted
        self.refuses = {}  # an option, and the message that it is refused with
        self.failure = None  # a status and a message for every request

    def refused(self, request):
        messages = [message for option, message in self.refuses.items() if option in request.body]
        status, message = self.failure or (400 if messages else 200, next(iter(messages), ""))
        if status != 200:
            error = {"type": "invalid_request_error", "message": message}
            request.reply({"type": "error", "error": error}, status, x_should_retry="false")
        return status != 200


class OpenAI(Hosted):
    def __init__(self):
        super().__init__()
        self.owner = "openai"
        self.found = []  # what its web search finds
        self.ending = "stop"
        self.routes = {"/v1/chat/completions": self.chat, "/v1/models": self.models, "/v1/responses": self.search}

    @property
    def chats(self):
        return [seen.body for seen in self.hits("/v1/chat/completions")]

    def models(self, request):
        request.reply(
            {"object": "list", "data": [{"id": "big", "object": "model", "created": 0, "owned_by": self.owner}]}
        )

    def chat(self, request):
        if self.refused(request):
            return
        text = self.script(request.body, request.body.get("response_format", {}).get("json_schema", {}).get("schema"))
        request.begin(kind="text/event-stream")
        chunks = [{"choices": [{"index": 0, "delta": {"content": piece}}]} for piece in re.findall(r"\s*\S+", text)]
        chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": self.ending}]})
        chunks.append({"choices": [], "usage": {"prompt_tokens": 400, "completion_tokens": 9, "total_tokens": 409}})
        for chunk in chunks:
            request.wfile.write(f"data: {json.dumps({'object': 'chat.completion.chunk', **chunk})}\n\n".encode())
        request.wfile.write(b"data: [DONE]\n\n")

    def search(self, request):
        if self.refused(request):
            return
        action = {"type": "search", "sources": [{"type": "url", "url": url} for url in self.found]}
        cited = {"type": "url_citation", "url": f"{self.found[-1]}?utm_source=openai", "title": "Cited"}
        text = {"type": "output_text", "text": "It falls in 1999.", "annotations": [cited]}
        output = [
            {"type": "web_search_call", "status": "completed", "action": action},
            {"type": "message", "role": "assistant", "content": [text]},
        ]
        request.reply({"object": "response", "status": "completed", "output": output, "usage": {"total_tokens": 900}})


class Anthropic(Hosted):
    def __init__(self):
        super().__init__()
        self.routes = {"/v1/messages": self.chat}

    @property
    def chats(self):
        return [seen.body for seen in self.hits("/v1/messages")]

    def chat(self, request):
        if self.refused(request):
            return
        text = self.script(request.body, request.body.get("output_config", {}).get("format", {}).get("schema"))
        message = {"role": "assistant", "content": [], "usage": {"input_tokens": 400, "output_tokens": 1}}
        events = [
            ("message_start", {"message": message}),
            ("content_block_start", {"index": 0, "content_block": {"type": "text", "text": ""}}),
            ("ping", {}),
            *(
                ("content_block_delta", {"index": 0, "delta": {"type": "text_delta", "text": piece}})
                for piece in re.findall(r"\s*\S+", text)
            ),
            ("content_block_stop", {"index": 0}),
            ("message_delta", {"delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 9}}),
            ("message_stop", {}),
        ]
        request.begin(kind="text/event-stream")
        for kind, fields in events:
            request.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **fields})}\n\n".encode())
