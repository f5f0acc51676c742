// The browser's half of _viewer.py. It shows the model's frames, and sends the pointer's gestures.
function render({ model, el }) {
  const [width, height] = model.get("size");
  const picture = Object.assign(document.createElement("img"), {
    className: "polyglow-picture",
    alt: "The particles",
    title: "Drag to orbit, scroll to zoom, and double-click to fit",
    draggable: false,
  });
  picture.style.cssText = `display: block; width: ${width}px; max-width: 100%; aspect-ratio: ${width} / ${height};
    background: black; cursor: grab; touch-action: none`;
  const button = Object.assign(document.createElement("button"), { className: "polyglow-play" });
  button.style.cssText = "width: 5em; margin: 4px 8px 0 0";
  const caption = Object.assign(document.createElement("span"), { className: "polyglow-caption" });
  el.append(picture, button, caption);

  const follow = (name, show) => {
    model.on(`change:${name}`, () => show(model.get(name)));
    show(model.get(name));
  };
  follow("frame", (bytes) => {
    const old = picture.src;
    picture.src = URL.createObjectURL(new Blob([bytes], { type: "image/jpeg" }));
    URL.revokeObjectURL(old);
  });
  follow("caption", (text) => (caption.textContent = text));
  follow("playing", (playing) => (button.textContent = playing ? "Pause" : "Play"));
  button.onclick = () => {
    model.set("playing", !model.get("playing"));
    model.save_changes();
  };

  // Movements are added up, so that a fast mouse sends no more messages than there are frames.
  const pending = { orbit: { x: 0, y: 0 }, zoom: { x: 0, y: 0 } };
  const timer = setInterval(() => {
    for (const [kind, { x, y }] of Object.entries(pending)) {
      if (x !== 0 || y !== 0) model.send({ kind, x, y });
      pending[kind] = { x: 0, y: 0 };
    }
  }, 40);
  let last = null;
  picture.onpointerdown = (event) => {
    picture.setPointerCapture(event.pointerId);
    last = event;
  };
  picture.onlostpointercapture = () => (last = null);
  picture.onpointermove = (event) => {
    if (last === null) return;
    pending.orbit.x += (event.clientX - last.clientX) / picture.clientHeight;
    pending.orbit.y += (event.clientY - last.clientY) / picture.clientHeight;
    last = event;
  };
  picture.onwheel = (event) => {
    event.preventDefault();
    pending.zoom.y += event.deltaY / 600;
  };
  picture.ondblclick = () => model.send({ kind: "fit" });
  return () => {
    clearInterval(timer);
    URL.revokeObjectURL(picture.src);
  };
}

export default { render };
