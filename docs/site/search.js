// The search page: the sections that have every word of the query, just as it is typed.
{
  const results = document.getElementById("mkdocs-search-results");
  const box = document.getElementById("mkdocs-search-query");
  const plain = html => new DOMParser().parseFromString(html, "text/html").body.textContent;
  const made = (tag, properties) => Object.assign(document.createElement(tag), properties);

  function search(sections) {
    const words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
    const count = (text, word) => text.toLowerCase().split(word).length - 1;
    const weight = ({title, text}, word) => 10 * count(title, word) + Math.min(count(text, word), 5);
    const total = section => words.reduce((sum, word) => sum + weight(section, word), 0);
    const found = sections.filter(section => words.length && words.every(word => weight(section, word)));
    results.replaceChildren(...found.sort((first, second) => total(second) - total(first)).map(section => {
      const start = Math.max(section.text.toLowerCase().indexOf(words[0]) - 80, 0);
      const article = made("article"), heading = made("h3");
      heading.append(made("a", {href: section.location, textContent: section.title}));
      article.append(heading, made("p", {textContent: `… ${section.text.slice(start, start + 240)} …`}));
      return article;
    }));
    if (!found.length) results.textContent = words.length ? "No results found" : "";
  }

  function start() {
    // A whole page repeats its sections, and only gives them its title.
    const pages = new Map(searchIndex.docs.map(entry => [entry.location, entry.title]));
    const sections = searchIndex.docs.filter(entry => entry.location.includes("#")).map(entry => {
      const titles = new Set([pages.get(entry.location.split("#")[0]), entry.title]);
      return {location: entry.location, title: plain([...titles].join(": ")), text: entry.text};
    });
    box.value = new URLSearchParams(location.search).get("q") ?? "";
    box.oninput = () => search(sections);
    search(sections);
  }

  if (results) document.head.append(made("script", {src: "search/index.js", onload: start}));
}
