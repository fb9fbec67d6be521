"""A hook for MkDocs, which makes the search page use `search.js`.

MkDocs's own search fetches its index, which a page opened from disk may not do. It also splits
words at hyphens, and so finds no flag.
"""

from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority


@event_priority(-100)  # after the search plugin has written its files
def on_post_build(config: MkDocsConfig) -> None:
    folder = Path(config.site_dir, "search")
    index = (folder / "search_index.json").read_text("utf-8")
    for file in folder.iterdir():
        file.unlink()
    (folder / "index.js").write_text(f"const searchIndex = {index};", "utf-8")
    (folder / "main.js").write_bytes(Path(__file__).with_name("search.js").read_bytes())
