"""The webcam example in the editor, with fake cameras that come and go."""

import shutil

import numpy as np

from support import ROOT, node, write_flow

RED, BLUE = [200, 40, 30], [30, 40, 200]


def start(edit, pipewire, *arguments):
    """The editor keeps the desktop's own bus."""
    variables = dict(pipewire.variables)
    del variables["DBUS_SESSION_BUS_ADDRESS"]
    return edit(*arguments, **variables)


def wait_for_test_card(editor):
    """Its middle is gray, with a white hand that turns."""

    def hand():
        picture = editor.picture()
        gray = picture[np.ptp(picture, axis=2) < 3]
        return gray.size > 0 and gray.max() > 230 and gray.min() < 50 and picture.tobytes()

    first = editor.wait(hand, "the test card")
    editor.wait(lambda: (now := hand()) and now != first, "the test card to move")


def wait_for_tint(editor, channel):
    others = [c for c in range(3) if c != channel]

    def tinted():
        picture = editor.picture()[60:]
        return (picture[..., channel] - picture[..., others].max(axis=2)).min() > 80

    editor.wait(tinted, "the camera's picture")


def test_the_example_shows_the_test_card_whenever_there_is_no_camera(edit, pipewire):
    editor = start(edit, pipewire)
    editor.click(editor.center("Webcam", "button"))
    editor.wait_for_text("No camera is connected")
    wait_for_test_card(editor)

    camera = pipewire.plug("cam", layout="RGB", color=RED, rate=10)
    wait_for_tint(editor, 0)
    editor.wait_for_text("160 × 120")
    assert not any("connected" in name for _, name in editor.walk())

    pipewire.unplug(camera, "cam")
    editor.wait_for_text("The camera 'cam' is offline")
    wait_for_test_card(editor)
    pipewire.plug("cam", layout="RGB", color=BLUE, rate=10)
    wait_for_tint(editor, 2)


def test_a_chosen_camera_is_saved_by_its_name_and_let_go_with_its_node(edit, pipewire):
    pipewire.plug("first", layout="RGB", color=RED, rate=10)
    pipewire.plug("usb_2", label="Side_Camera", layout="RGB", color=BLUE, rate=10)
    shutil.copy(ROOT / "data/examples/webcam.flow", "a.flow")
    editor = start(edit, pipewire, "a.flow")
    editor.click("Allow")
    wait_for_tint(editor, 0)
    editor.click("Node webcam")
    editor.click("Choose a Camera")
    editor.wait_for_text("Side_Camera")
    editor.press("Down", "Return")
    wait_for_tint(editor, 2)
    assert editor.save("a.flow")["webcam"]["params"] == {"device": "usb_2"}

    assert pipewire.list_objects("Link")
    editor.click("Node webcam")
    editor.press("Delete")
    editor.wait(lambda: not pipewire.list_objects("Link"), "the camera to be let go")


def test_the_test_card_stands_in_inside_a_sub_flow(edit, pipewire):
    write_flow("inner.flow", node("cam", "camera", device="gone"), node("out", "output", "cam"))
    write_flow("a.flow", node("booth", "./inner.flow"), node("view", "viewer", "booth"))
    editor = start(edit, pipewire, "a.flow")
    editor.click("Allow")
    editor.wait_for_text("The camera 'gone' is not connected")
    wait_for_test_card(editor)

    broken = node("odd", "hologram", "booth"), node("view", "viewer", "odd")
    write_flow("a.flow", node("booth", "./inner.flow"), *broken)
    editor.wait_for_text("'hologram'")
    # The first look may still see frames from before the mistake.
    for _ in range(3):
        wait_for_test_card(editor)
