"""`gemini:NAME`: generateContent."""

import os
import re
from collections.abc import Sequence
from typing import ClassVar
from urllib.parse import quote

from harness.models.address import Address
from harness.models.provider import Completion, Provider, given
from harness.models.tool_calls import arguments_object, declared, tool_call
from harness.models.turns import from_native, grouped, to_native
from harness.records import Finish, Json, Message

_BLOCKED = "SAFETY RECITATION LANGUAGE BLOCKLIST PROHIBITED_CONTENT SPII ESCALATION MODEL_ARMOR"
_BROKEN = (
    "OTHER MALFORMED_RESPONSE MALFORMED_FUNCTION_CALL UNEXPECTED_TOOL_CALL TOO_MANY_TOOL_CALLS"
    " MISSING_THOUGHT_SIGNATURE PUP_LIMITED_DISABLED"
)
_ROLES = {"user": "user", "assistant": "model", "tool": "user"}


class Gemini(Provider):
    kind, vendor = "gemini", "google"
    home = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variables = ("GOOGLE_API_KEY", "GEMINI_API_KEY")
    finishes: ClassVar[dict[str, Finish]] = {
        "STOP": "stop",
        **dict.fromkeys(("MAX_TOKENS", "CONTINUATION"), "length"),
        **dict.fromkeys(("PROMPT_BLOCKED", *_BLOCKED.split()), "refused"),
        **dict.fromkeys(_BROKEN.split(), "failed"),
    }

    def locate(self, url: str, source: str) -> Address:
        base = super().locate(url, source)
        if re.search(r"/v\d\w*/?$", base.path):
            return base
        usual = "v1beta" if self.model.endswith("-latest") else "v1"  # aliases exist only in the beta
        version = os.environ.get("GOOGLE_GENAI_API_VERSION", "").strip(" /") or usual
        return base.below("/" + quote(f"v1{version}" if version.startswith(("alpha", "beta")) else version))

    def route(self) -> str:
        collection = "tunedModels/" if self.model.startswith("tunedModels/") else "models/"
        return f"/{collection}{quote(self.model.removeprefix(collection), safe='')}:generateContent"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key} if key else {}

    def body(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        config = given(maxOutputTokens=self.options.max_tokens, temperature=self.options.temperature)
        groups = grouped(messages, self._parts)
        system = dict(groups).get("system")
        functions = [declared(tool, "parameters_json_schema") for tool in tools]
        return {
            "contents": [{"role": _ROLES[role], "parts": parts} for role, parts in groups if role != "system"],
            **given(systemInstruction={"role": "user", "parts": system} if system else None),
            **given(tools=[{"functionDeclarations": functions}] if functions else None),
            "generationConfig": config,
        }

    def _parts(self, message: Message) -> list[Json]:
        """No id is made up: without one, a result is matched by its name and place."""
        if message.role == "tool":
            return [{"functionResponse": _named(message.tool_calls[0]) | {"response": {"output": message.text}}}]
        if signed := from_native(self.kind, message):
            return list(signed)
        calls = [{"functionCall": _named(call) | {"args": arguments_object(call)}} for call in message.tool_calls]
        return [{"text": message.text}, *calls] if message.text else calls

    def read(self, document: Json) -> Completion:
        blocked = (document.get("promptFeedback") or {}).get("blockReason")
        candidate: Json = {"finishReason": "PROMPT_BLOCKED"} if blocked else document["candidates"][0]
        parts = (candidate.get("content") or {}).get("parts") or ()
        calls = filter(None, (part.get("functionCall") for part in parts))
        usage = document.get("usageMetadata") or {}
        return Completion(
            "".join(part.get("text", "") for part in parts if not part.get("thought")),
            candidate.get("finishReason"),
            usage.get("promptTokenCount"),
            usage.get("cachedContentTokenCount"),
            (usage.get("candidatesTokenCount") or 0) + (usage.get("thoughtsTokenCount") or 0),
            tool_calls=tuple(tool_call(call["name"], call.get("args"), call.get("id")) for call in calls),
            native=to_native(self.kind, parts) if any(part.get("thoughtSignature") for part in parts) else "",
        )


def _named(call: Json) -> Json:
    return given(id=call.get("id"), name=call["name"])
