// The second half of a double click is dropped, whatever has come under the pointer since the first.

const DOUBLE_MS = 350;
const DOUBLE_PIXELS = 16;

let last: { time: number; x: number; y: number } | undefined;
let isRepeat = false;

export function dropDoubleClicks(): void {
  const stop = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  const onPress = (event: PointerEvent) => {
    const { timeStamp: time, clientX: x, clientY: y } = event;
    // A race can start under the finger whose tap began it, and can't wait.
    const mayRepeat = (event.target as Element).closest("input, select, [data-repeats], .racing");
    isRepeat =
      !mayRepeat &&
      last !== undefined &&
      time - last.time < DOUBLE_MS &&
      Math.hypot(x - last.x, y - last.y) < DOUBLE_PIXELS;
    if (isRepeat) stop(event);
    else last = { time, x, y };
  };
  addEventListener("pointerdown", onPress, true);
  // A click that a key made has no detail.
  addEventListener("click", (event) => isRepeat && event.detail > 0 && stop(event), true);
}
