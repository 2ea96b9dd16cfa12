// In a narrow window, the scene is above, the panels are below, and the headline stays at the top.

{
  // viser folds its panels into one sheet only at a phone's width, and has no setting for that.
  const matchMedia = window.matchMedia.bind(window);
  window.matchMedia = (query) => matchMedia(query.replace("max-width: 36em", "max-width: 900px"));

  const strip = Object.assign(document.createElement("div"), { id: "headline" });
  window.showHeadline = (text, colour) => {
    strip.textContent = text;
    strip.style.borderColor = colour;
    document.body.append(strip);
  };
}
