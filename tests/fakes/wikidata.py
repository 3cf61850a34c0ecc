"""A small Wikidata, to be the side effect of a respx route."""

import unicodedata

import httpx


def statement(value, rank="normal"):
    return {"rank": rank, "mainsnak": {"snaktype": "value", "datavalue": {"value": value}}}


def _search_key(text):
    """Blind to case and accents, but not to punctuation or to letters such as Ø."""
    return "".join(c for c in unicodedata.normalize("NFKD", text.lower()) if not unicodedata.combining(c))


class FakeWikidata:
    def __init__(self):
        self.items = {}
        self.merged = {}
        self.calls = []

    def add(self, id_, label, *, sitelinks=10, aliases=(), description="singer", kind="Q5", **more):
        """`more` may hold the label's `language`, `foreign` labels, `articles` by site, and an `imdb` id."""
        labels = {more.get("language", "en"): label} | more.get("foreign", {})
        titles = more.get("articles", {})
        titles |= {f"l{n}wiki": label for n in range(sitelinks - len(titles))}
        claims = {"P31": [statement({"id": kind})]}
        if "imdb" in more:
            claims["P345"] = [statement(more["imdb"])]
        self.items[id_] = {
            "id": id_,
            "labels": {language: {"language": language, "value": text} for language, text in labels.items()},
            "aliases": {"en": [{"language": "en", "value": alias} for alias in aliases]} if aliases else [],
            "descriptions": {"en": {"language": "en", "value": description}},
            "claims": claims,
            "sitelinks": {site: {"site": site, "title": title} for site, title in titles.items()},
        }

    def __call__(self, request):
        params = request.url.params
        self.calls.append(params["action"])
        if params["action"] == "wbsearchentities":
            return httpx.Response(
                200, json={"search": self._search(params["search"])[: int(params["limit"])]}
            )
        if "ids" in params:
            ids = params["ids"].split("|")
            assert len(ids) <= 50
            return httpx.Response(200, json={"entities": {id_: self._entity(id_) for id_ in ids}})
        found = {
            id_: self._entity(id_)
            for id_, item in self.items.items()
            if item["sitelinks"].get(params["sites"], {}).get("title") == params["titles"]
        }
        return httpx.Response(200, json={"entities": found or {"-1": {"missing": ""}}})

    def _search(self, typed):
        hits = []
        for item in sorted(self.items.values(), key=lambda item: -len(item["sitelinks"])):
            terms = [*item["labels"].values(), *(item["aliases"]["en"] if item["aliases"] else [])]
            texts = [t["value"] for t in terms if _search_key(t["value"]).startswith(_search_key(typed))]
            if texts:
                hits.append({"id": item["id"], "match": {"type": "label", "text": min(texts, key=len)}})
        return hits

    def _entity(self, id_):
        if id_ in self.merged:
            return self._entity(self.merged[id_]) | {"redirects": {"from": id_, "to": self.merged[id_]}}
        if not (item := self.items.get(id_)):
            return {"id": id_, "missing": ""}
        return item | {"labels": {k: v for k, v in item["labels"].items() if k in ("en", "mul")}}
