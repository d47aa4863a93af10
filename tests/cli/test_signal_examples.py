"""The examples that filter, code, migrate and stack, against independent answers."""

import json

import numpy as np
import pytest
from PIL import Image
from pytest import approx

import seismic
from footage import ffmpeg, mostly_slow
from signal_maths import convolve_2d, psnr, recurse, through_blocks, through_libjpeg
from support import ROOT
from unit_cases import gaussian, speckles

EXAMPLES = ROOT / "data/examples"
TESTED = {"fir", "fir-2d", "iir", "dct-codec", "kirchhoff", "long-exposure"}


def numbers(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape).astype(np.float32)


def run(lateen, name, options="", **arrays):
    for source, array in arrays.items():
        np.save(f"{source}.npy", array)
        options += f" -i {source}={source}.npy"
    assert lateen.run(f"'{EXAMPLES}/{name}.flow' -o out=out.npy {options}").stderr == ""
    return np.load("out.npy")


def params_of(name):
    flow = json.loads((EXAMPLES / f"{name}.flow").read_text())
    return {node["id"]: node.get("params") for node in flow["nodes"]}


def assert_close(got, wanted, within=1e-5):
    assert got.shape == wanted.shape
    assert abs(got - wanted).max() <= within * abs(wanted).max()


def test_fir_of_its_own_files(lateen):
    signal, taps = (np.loadtxt(EXAMPLES / f"signals/{name}.csv") for name in ("noisy", "low-pass"))
    assert_close(run(lateen, "fir"), np.convolve(signal, taps)[: len(signal)])


@pytest.mark.parametrize(
    "shape, block, taps",
    mostly_slow([((300,), 7, 40), ((40_000,), 0, 9), ((50_001,), 20_000, 33), ((20,), 1, 1),
                 ((100, 3), 33, 5)], 2),
)
def test_fir_is_right_across_blocks(lateen, shape, block, taps):
    signal, weights = numbers(*shape), numbers(taps, seed=1)
    got = run(lateen, "fir", f"--set in.block={block}", **{"in": signal, "taps": weights})
    assert_close(got, recurse(weights, [], signal))


def test_fir_of_a_stereo_file(lateen):
    sound = numbers(3000, 2) / 8
    ffmpeg("-f f32le -ar 22050 -ac 2 -i - -c:a pcm_f32le in.wav", sound.tobytes())
    lateen.run("-e 'fir taps=1,-0.5,0.25' -i in.wav --set in.block=1024 -o out.wav")
    got = np.frombuffer(ffmpeg("-i out.wav -f f32le -"), "<f4").reshape(-1, 2)
    assert_close(got, recurse([1, -0.5, 0.25], [], sound))


@pytest.mark.parametrize("block", [0, 16])
def test_fir_2d_is_right_across_blocks(lateen, block):
    table = numbers(75, 41)
    got = run(lateen, "fir-2d", f"--set in.block={block}", **{"in": table})
    assert_close(got, convolve_2d(table, params_of("fir-2d")["filter"]["kernel"]))


def through_section(signal, section):
    b0, b1, b2, a1, a2 = np.float32([section[name] for name in ("b0", "b1", "b2", "a1", "a2")]).tolist()
    return recurse([b0, b1, b2], [a1, a2], signal)


@pytest.mark.parametrize("shape, block", mostly_slow([((5000,), 1111), ((50,), 1), ((200, 5), 48)], 2))
def test_iir_is_right_across_blocks(lateen, shape, block):
    signal, sections = numbers(*shape), params_of("iir")
    got = run(lateen, "iir", f"--set in.block={block}", **{"in": signal})
    assert_close(got, through_section(through_section(signal, sections["first"]), sections["second"]))


def test_a_biquad_that_rings_through_long_blocks(lateen):
    """Its poles have a radius of 0.99999, so that each of its levels of carries matters."""
    section = {"b0": 1, "b1": 0, "b2": -1, "a1": -1.99997, "a2": 0.99998}
    np.save("in.npy", numbers(200_000))
    settings = " ".join(f"{name}={value}" for name, value in section.items())
    lateen.run(f"-e 'biquad {settings}' -i in.npy --set in.block=140001 -o out.npy")
    assert_close(np.load("out.npy"), through_section(numbers(200_000), section), 0.005)


def test_dct_codec(lateen):
    scenes = [0.5 + 3 * (gaussian(speckles(0, 45, 70), sigma)[..., :3] - 0.5) for sigma in (1, 3)]
    frames = np.rint(np.clip(scenes, 0, 1) * 255).astype(np.uint8)
    for index, frame in enumerate(frames):
        Image.fromarray(frame).save(f"f{index}.ppm")
    got = run(lateen, "dct-codec", "-i f%d.ppm -o psnr=psnr.csv --set quantize.quality=35")[..., :3] * 255
    for frame, decoded, reported in zip(frames, got, np.loadtxt("psnr.csv"), strict=True):
        assert np.mean(abs(decoded - through_blocks(frame, 35)) > 0.01) < 0.02
        assert reported == approx(psnr(frame, decoded), abs=0.001)
        assert reported == approx(psnr(frame, through_libjpeg(frame, 35)), abs=0.15)


def test_the_survey_has_the_travel_times_of_its_diffractor():
    assert seismic.travel_time(400, 0.4, 100, 100) == approx(0.5)
    assert seismic.travel_time(400, 0.4, 400, 700) == approx(0.45)


def test_kirchhoff_focuses_the_diffractor(lateen):
    image = run(lateen, "kirchhoff")
    assert_close(image, seismic.migrate(*seismic.diffractor()), 1e-4)
    assert image.max() == image[100, 32] == approx(0.9541, abs=0.0001)
    image[90:111, 28:37] = 0
    assert abs(image).max() < 0.087


@pytest.mark.parametrize("velocity", mostly_slow([1900, 2100], 2))
def test_kirchhoff_with_a_wrong_velocity_does_not(lateen, velocity):
    seismic.write_diffractor("in.sgy", code=seismic.IBM)
    assert 0.3 < run(lateen, "kirchhoff", f"-i in.sgy --set migrate.velocity={velocity}").max() < 0.67


def test_kirchhoff_with_a_model_an_aperture_weights_and_a_line_that_runs_north(lateen):
    traces, source, group = numbers(50, 200), np.arange(50) * 15, np.arange(50) * 12 + 90
    live = np.arange(50) % 7 > 0
    seismic.write_segy("in.sgy", traces, kind=2 - live, delay=20, source_x=500_000, group_x=500_000,
                       source_y=source + 6_000_000, group_y=group + 6_000_000)
    x, t0 = np.meshgrid(np.linspace(0, 1, 64), np.linspace(0, 1, 256))
    velocity = 1500 + 100 * x + 1000 * t0

    def weight(x, t0, xs, xr):
        legs = [np.hypot(t0 / 2, (x - end) / velocity).clip(1e-6) for end in (xs, xr)]
        fade = ((300 - abs(x - (xs + xr) / 2)) / 60).clip(0, 1)
        return (t0 / legs[0] + t0 / legs[1]) / 4 / np.sqrt(sum(legs)) * fade**2 * (3 - 2 * fade) / live.sum()

    settings = ["in.block=16", "migrate.velocity=[[1500,1600],[2500,2600]]", "migrate.aperture=300",
                "migrate.weights=spreading", "migrate.origin=500000,6000000", "migrate.spacing=0,12.5"]
    got = run(lateen, "kirchhoff", "-i in.sgy " + " ".join(f"--set '{setting}'" for setting in settings))
    wanted = seismic.migrate(traces[live], source[live], group[live], velocity, weight, 0.02)
    assert got.shape == wanted.shape and np.mean(abs(got - wanted) > 1e-4) < 0.001


@pytest.mark.parametrize("op", ["mean", "max"])
def test_long_exposure(lateen, op):
    frames = np.random.default_rng(4).integers(0, 256, (21, 12, 16, 3), np.uint8)
    ffmpeg("-f rawvideo -pix_fmt rgb24 -s 16x12 -i - -c:v ffv1 -pix_fmt bgr0 in.mkv", frames.tobytes())
    shown = frames / 255
    light = getattr(np, op)(np.where(shown <= 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4), 0)
    got = run(lateen, "long-exposure", f"-i in.mkv --set stack.op={op}")
    assert_close(got[..., :3], 1.055 * light ** (1 / 2.4) - 0.055, 1e-4)


@pytest.mark.parametrize("name", sorted(TESTED))
def test_an_example_opens_with_files_of_its_own(name):
    nodes = json.loads((EXAMPLES / f"{name}.flow").read_text())["nodes"]
    paths = [node["params"]["path"] for node in nodes if node["type"] == "file-source"]
    assert paths and all((EXAMPLES / path).is_file() for path in paths)
