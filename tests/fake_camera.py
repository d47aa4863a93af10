"""A program that publishes a PipeWire camera, or watches one: `publish JSON` or `watch JSON`.

A picture is of one color, but for its top quarter, where black and white bars spell out the
millisecond of the monotonic clock at which it was made.
"""

import io
import json
import sys
import time

import numpy as np

BITS = 20


def now() -> int:
    return int(time.monotonic() * 1000)


def bars(width: int, moment: int) -> np.ndarray:
    return (moment >> (np.arange(width) * BITS // width) & 1).astype(np.uint8)


def read_bars(picture: np.ndarray, later: int) -> int:
    """When a gray picture was made, given any moment in the quarter of an hour after it."""
    height, width = picture.shape
    row = picture[height // 8, (2 * np.arange(BITS) + 1) * width // (2 * BITS)]
    return later - (later - sum(int(value > 127) << bit for bit, value in enumerate(row))) % (1 << BITS)


class Painter:
    """Makes the bytes of frames. The color is in the format's own samples, or RGB for MJPEG."""

    def __init__(self, layout: str, width: int, height: int, color: list[int]) -> None:
        self.layout, self.width, self.top = layout, width, height // 4
        if layout == "YUY2":
            self.pixels = np.tile(np.uint8([color[0], color[1], color[0], color[2]]), (height, width // 2))
            self.pixels[: self.top] = 128
            self.marked = self.pixels[: self.top, ::2]
        elif layout == "NV12":
            self.pixels = np.full((height * 3 // 2, width), color[0], np.uint8)
            self.pixels[height:] = np.tile(np.uint8(color[1:]), width // 2)
            self.marked = self.pixels[: self.top]
        else:
            self.pixels = np.full((height, width, len(color)), color, np.uint8)
            self.marked = self.pixels[: self.top].transpose(2, 0, 1)

    def paint(self) -> bytes:
        self.marked[:] = 16 + 219 * bars(self.width, now())
        if self.layout != "MJPEG":
            return self.pixels.tobytes()
        from PIL import Image

        file = io.BytesIO()
        Image.fromarray(self.pixels).save(file, "JPEG", quality=90, subsampling="4:2:2")
        return file.getvalue()


def damage(frame: bytes, count: int) -> bytes:
    """Two frames in five are corrupt: one cut short, and one of noise."""
    if count % 5 == 1:
        return frame[: len(frame) * 3 // 4]
    if count % 5 == 3:
        return np.random.default_rng(count).bytes(len(frame) // 2)
    return frame


def publish(
    name: str,
    label: str | None = None,
    layout: str = "YUY2",
    size: tuple[int, int] = (160, 120),
    rate: int = 30,
    color: tuple[int, ...] = (120, 90, 170),
    corrupt: bool = False,
    true_rate: int | None = None,
) -> None:
    kind = "image/jpeg" if layout == "MJPEG" else f"video/x-raw,format={layout}"
    pipeline = Gst.parse_launch(
        f"appsrc name=in is-live=true format=time max-buffers=1 leaky-type=downstream"
        f" caps={kind},width={size[0]},height={size[1]},framerate={rate}/1"
        " ! identity drop-allocation=true ! pipewiresink name=out mode=provide sync=false async=false"
    )
    properties = Gst.Structure.from_string("p,media.class=Video/Source,media.role=Camera")[0]
    properties.set_value("node.name", name)
    properties.set_value("node.description", label or name)
    pipeline.get_by_name("out").set_property("stream-properties", properties)
    pipeline.set_state(Gst.State.PLAYING)
    painter, entrance = Painter(layout, *size, color), pipeline.get_by_name("in")
    # The first buffer sets the size of all, and PipeWire takes it when nobody is watching yet.
    entrance.emit("push-buffer", Gst.Buffer.new_allocate(None, painter.pixels.size + 4096, None))
    period = 1 / (true_rate or rate)
    for count in range(sys.maxsize):
        time.sleep(period - time.monotonic() % period)
        frame = damage(painter.paint(), count) if corrupt else painter.paint()
        entrance.emit("push-buffer", Gst.Buffer.new_wrapped(frame))


def watch(name: str, hoard: int = 0) -> None:
    """Prints a line for each frame of a YUY2 camera, and never gives back the first `hoard` of its buffers."""
    pipeline = Gst.parse_launch(
        f"pipewiresrc name=in always-copy={not hoard} ! video/x-raw,format=YUY2 ! appsink name=out sync=false"
    )
    held = []
    pipeline.get_by_name("in").set_property("target-object", name)
    pipeline.set_state(Gst.State.PLAYING)
    while sample := pipeline.get_by_name("out").emit("try-pull-sample", 30 * Gst.SECOND):
        held = [*held, sample][:hoard]
        seen, caps, buffer = now(), sample.get_caps().get_structure(0), sample.get_buffer()
        width, height = caps.get_value("width"), caps.get_value("height")
        rows = np.frombuffer(buffer.extract_dup(0, buffer.get_size()), np.uint8).reshape(height, -1)
        made = read_bars(rows[:, : 2 * width : 2], seen)
        color = rows[-1, [0, 1, 3]].tolist()
        print(json.dumps({"size": [width, height], "color": color, "made": made, "seen": seen}), flush=True)


if __name__ == "__main__":
    import gi

    gi.require_version("Gst", "1.0")
    from gi.repository import Gst

    Gst.init(None)
    {"publish": publish, "watch": watch}[sys.argv[1]](**json.loads(sys.argv[2]))
