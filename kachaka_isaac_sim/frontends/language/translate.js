// Translates each piece of text on the page, now and as it changes. It only ever sets text.

function followLanguage(catalogues) {
  const wanted = navigator.languages.map((tag) => tag.split("-")[0]);
  const language = wanted.find((each) => each === "en" || each in catalogues);
  if (!(language in catalogues)) return;
  document.documentElement.lang = language;

  const UNTOUCHED = "script, style, pre, [translate=no], [role=option], option";
  const LONGEST = 1000; // characters
  const phrases = new Map(Object.entries(catalogues[language]));
  const BLANKS = { n: "(-?[\\d.]+)", t: "(.+?)", s: "(.+?)" }; // a number, our words, a name
  const patterns = [...phrases].filter(([english]) => english.includes("{")).map(compile);

  function compile([english, translated]) {
    const blanks = [...english.matchAll(/\{(\w+)\}/g)].map((found) => found[1]);
    const literal = english.replace(/[.*+?^$()|[\]\\]/g, "\\$&");
    const source = literal.replace(/\{(\w)\w*\}/g, (_, kind) => BLANKS[kind]);
    return { expression: new RegExp(`^${source}$`), blanks, translated };
  }

  function translate(text) {
    if (phrases.has(text)) return phrases.get(text);
    for (const { expression, blanks, translated } of text.length > LONGEST ? [] : patterns) {
      const found = expression.exec(text);
      if (!found) continue;
      return translated.replace(/\{(\w+)\}/g, (_, blank) => {
        const part = found[blanks.indexOf(blank) + 1];
        return blank[0] === "t" ? translate(part) : part;
      });
    }
    return text;
  }

  const written = new WeakMap();
  function visit(node) {
    if (node.nodeType !== Node.TEXT_NODE) return node.childNodes.forEach(visit);
    if (written.get(node) === node.data || node.parentElement?.closest(UNTOUCHED)) return;
    const text = node.data.replace(/\S(.*\S)?/g, (line) => translate(line));
    written.set(node, text);
    if (text !== node.data) node.data = text;
  }

  new MutationObserver((changes) => {
    for (const { type, target, addedNodes } of changes) {
      (type === "childList" ? addedNodes : [target]).forEach(visit);
    }
  }).observe(document, { childList: true, characterData: true, subtree: true });
}
