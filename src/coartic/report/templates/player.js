let context, playing;

function chopped(button, seconds) {
  const bytes = Uint8Array.from(atob(button.dataset.samples), (letter) => letter.charCodeAt(0));
  const pcm = new DataView(bytes.buffer);
  const rate = Number(button.dataset.rate);
  const length = Math.max(1, Math.min(bytes.length / 2, Math.round(seconds * rate)));
  const buffer = new AudioBuffer({ length, sampleRate: rate });
  const samples = buffer.getChannelData(0);
  for (let at = 0; at < length; at++) {
    // Fading over 3 ms keeps the cut from clicking like a stop.
    const fade = Math.min(1, Math.min(at + 1, length - at) / (0.003 * rate));
    samples[at] = (fade * pcm.getInt16(2 * at, true)) / 32768;
  }
  return buffer;
}

for (const figure of document.querySelectorAll("figure:has(.axis)")) {
  const slider = figure.querySelector(".stage input");
  const show = () => {
    figure.querySelector("output").value = `Chopped at ${slider.value} ms`;
    figure.querySelector(".cut").style.left = `${(100 * slider.value) / slider.max}%`;
  };
  slider.addEventListener("input", show);
  show();
  for (const button of figure.querySelectorAll(".player button")) {
    button.addEventListener("click", () => {
      context ??= new AudioContext();
      playing?.stop();
      playing = new AudioBufferSourceNode(context, { buffer: chopped(button, slider.value / 1000) });
      playing.connect(context.destination);
      playing.start();
    });
  }
}
