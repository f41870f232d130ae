const player = document.getElementById("player");
const frames = player.querySelectorAll("figure");
const slider = player.querySelector("input[type=range]");
const button = player.querySelector("button");
let timer = null;

function show() {
  const current = frames[slider.valueAsNumber];
  for (const frame of frames) frame.hidden = frame !== current;
  for (const cursor of document.querySelectorAll(".cursor")) {
    cursor.setAttribute("transform", `translate(${current.dataset.place * cursor.dataset.width})`);
  }
}

function advance() {
  slider.value = (slider.valueAsNumber + 1) % frames.length;
  show();
}

function play(on) {
  clearInterval(timer);
  timer = on ? setInterval(advance, 80) : null;
  button.textContent = on ? "Pause" : "Play";
}

button.addEventListener("click", () => play(timer === null));
slider.addEventListener("input", () => {
  play(false);
  show();
});
player.querySelector("input[type=checkbox]").addEventListener("change", (event) => {
  player.classList.toggle("bare", !event.target.checked);
});
show();
