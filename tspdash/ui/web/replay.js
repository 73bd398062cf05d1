// Mounts the player of outputs/assets/replay.js, and keeps its place across reruns of the page.

export default function ({ data, parentElement }) {
  if (parentElement.shown !== data) {
    parentElement.player?.remove();
    parentElement.player = mount(parentElement, JSON.parse(data));
    parentElement.shown = data;
  } else {
    parentElement.player.redraw();
  }
  return () => {
    parentElement.player.remove();
    parentElement.shown = parentElement.player = null;
  };
}
