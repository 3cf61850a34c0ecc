"""A hop or a chain as an asset: each photo, and the page that published it."""

import asyncio
from collections.abc import Sequence

from app.annotations.articles import Page, source_page
from app.annotations.views import AssetName
from app.chains.service import Searches
from app.common.llm import Asset, Medium
from app.errors import BadInput, Conflict, NotFound, PhotoSkipped, PictureUnavailable
from app.evidence.photos import Photo
from app.photos.prepare import shrink
from app.search.events import Answer
from app.wiring import Product

# So that a run can be priced before any page is fetched.
_MAX_BYTES_A_PAGE = 16_000


async def photo_ids(product: Product, asset: AssetName) -> tuple[str, ...]:
    if not asset.search_id:
        return ()
    search = await product.service(Searches).job(asset.search_id)
    if not search.result or not (chain := (answer := Answer.model_validate(search.result)).chain):
        raise Conflict("no_chain", "That search has not found a chain, so there is nothing to annotate.")
    if not asset.hop_id:
        return tuple(dict.fromkeys(hop.photo.id for hop in chain.hops))
    for hop in (hop for each in (chain, *answer.alternatives) for hop in each.hops):
        if hop.id == asset.hop_id:
            return (hop.photo.id,)
    raise NotFound("That search has no such hop.")


def at_most(ids: Sequence[str]) -> Asset:
    """The largest that these photos and their pages can be."""
    return Asset("." * (_MAX_BYTES_A_PAGE + 2) * len(ids), (Medium("image", b"", "image/jpeg"),) * len(ids))


async def gather(product: Product, ids: Sequence[str], owner: str) -> Asset:
    stored = await product.store.evidence.photos(ids, owner)
    if len(stored) < len(ids):
        raise BadInput("photo_gone", "A photo of this chain is no longer stored.")
    photos, notes = [stored[photo_id] for photo_id in ids], list[str]()
    texts = await asyncio.gather(*(_page_text(product, photo, notes) for photo in photos))
    pictures = await asyncio.gather(*(_picture(product, photo, notes) for photo in photos))
    names = tuple({sighting.person.name for photo in photos for sighting in photo.sightings})
    return Asset("\n\n".join(texts), tuple(filter(None, pictures)), names=names, notes=tuple(notes))


async def _page_text(product: Product, photo: Photo, notes: list[str]) -> str:
    """A page or its picture may have gone since the search, and the other is still of use."""
    title = photo.listing.title
    try:
        page = await source_page(product.adapters.downloader, photo.listing)
    except PhotoSkipped as error:
        page = Page("")
        unread = "could not be reached this time" if error.temporary else "could not be read"
        notes.append(f"The page for {title!r} {unread}, so only its title was read. {error.message}")
    if page.wall:
        read = "part of it" if page.text else "its title"
        notes.append(f"The page for {title!r} was hidden by {page.wall}, so only {read} was read.")
    heading = "" if page.text.startswith(title) else title
    whole = f"{heading}\n{page.text}".strip().encode()
    if len(whole) > _MAX_BYTES_A_PAGE:
        notes.append(f"Only the start of the page for {title!r} was read.")
    return whole[:_MAX_BYTES_A_PAGE].decode(errors="ignore")


async def _picture(product: Product, photo: Photo, notes: list[str]) -> Medium | None:
    title = photo.listing.title
    try:
        jpeg = await asyncio.to_thread(shrink, await product.pictures.load(photo))
    except PhotoSkipped as error:
        if error.temporary:
            # Before the model is paid to read an asset that will soon be whole again.
            raise PictureUnavailable(f"The photo {title!r} is needed. {error.message}") from error
        notes.append(f"The picture for {title!r} was left out. {error.message}")
        return None
    return Medium("image", jpeg, "image/jpeg", photo.id, name=title)
