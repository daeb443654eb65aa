"""Azure OpenAI, reached through `openai:`. Its key goes only to the resource that it belongs to."""

import os
from urllib.parse import quote

from harness.models.address import Address
from harness.models.credentials import read_secret
from harness.records import InputError

ENDPOINT = "AZURE_OPENAI_ENDPOINT"
TOKEN, KEY = "AZURE_OPENAI_AD_TOKEN", "AZURE_OPENAI_API_KEY"
DOMAINS = (
    ".openai.azure.com",
    ".openai.azure.us",
    ".openai.azure.cn",
    ".cognitiveservices.azure.com",
    ".services.ai.azure.com",
)
DEPLOYMENTS = "/openai/deployments/"


def serves(base: Address) -> bool:
    """Whether Azure's credentials are meant for this URL. "/openai/v1" says nothing: other vendors use it."""
    if not (endpoint := os.environ.get(ENDPOINT, "").strip()):
        return base.host.endswith(DOMAINS) or DEPLOYMENTS in base.path
    try:
        return base.origin == Address.parse(endpoint, ENDPOINT).origin
    except InputError:  # it must not stop a run that has nothing to do with Azure
        return False


def locate(base: Address, deployment: str) -> Address:
    """With a version, the dated API; without, the one that needs none."""
    path, query = base.path.rstrip("/"), base.query
    version = os.environ.get("OPENAI_API_VERSION", "").strip()
    if "/v1/" in f"{path}/" or (path.endswith("/chat/completions") and DEPLOYMENTS not in path):
        return base
    if version and "api-version=" not in query:
        query = "&".join(filter(None, [query, f"api-version={quote(version, safe='')}"]))
    if DEPLOYMENTS not in path:
        route = DEPLOYMENTS + quote(deployment, safe="") if "api-version=" in query else "/openai/v1"
        path = path.removesuffix("/openai") + route
    return base._replace(path=path, query=query)


def undated(base: Address) -> Address:
    """The API that needs no version, for a route that lies under no deployment."""
    if "/v1/" in f"{base.path}/" or base.path.rstrip("/").endswith("/responses"):
        return base
    root = base.path.partition(DEPLOYMENTS)[0].rstrip("/").removesuffix("/openai")
    query = "&".join(field for field in base.query.split("&") if not field.startswith("api-version="))
    return base._replace(path=root + "/openai/v1", query=query)


def headers(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if read_secret(TOKEN) else {"api-key": key}
