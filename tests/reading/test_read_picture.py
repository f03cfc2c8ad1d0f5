import struct
import zlib
from io import BytesIO, StringIO
from pathlib import Path

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps
from scipy import ndimage

import labkit
from labkit import read_picture
from tests.helpers.picture_scenes import SCENES, encode, photo, strokes
from tests.helpers.picture_strokes import drawn, placed, written

IMAGES, LABELS = labkit.load_mnist("test")
TWO = Image.fromarray(np.rint(255 * (1 - strokes(IMAGES[1], 70))).astype(np.uint8))
RNG = np.random.default_rng


@pytest.fixture(scope="module")
def model():
    return labkit.digit_recognizer().fit(*(part[:6000] for part in labkit.load_mnist()))


def likeness(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.mark.slow
def test_mnist_saved_as_png_is_read_as_well_as_the_array(model):
    originals, labels = IMAGES[:300], LABELS[:300]  # some have gaps that look like dark strokes
    read = np.array([read_picture(encode(image / 255)) for image in originals])
    assert read.dtype == np.uint8 and read.shape == originals.shape
    assert np.median([likeness(*pair) for pair in zip(read, originals, strict=True)]) > 0.95
    assert model.score(read, labels) >= model.score(originals, labels) - 0.01


@pytest.mark.parametrize(("seed", "scene"), list(enumerate(SCENES)))
@pytest.mark.slow
def test_each_kind_of_picture(model, seed, scene):
    chosen = range(4 * seed, 4 * seed + 4)
    read = [read_picture(SCENES[scene](IMAGES[i], RNG(i))) for i in chosen]
    assert np.sum(model.predict(read) == LABELS[chosen]) >= 3
    for image in read:
        rows, cols = (np.ptp(axis) + 1 for axis in np.nonzero(image))
        assert 19 <= max(rows, cols) <= 20 and image.max() == 255
        assert np.allclose(ndimage.center_of_mass(image), 14, atol=2)


@pytest.mark.parametrize(("seed", "scene"), list(enumerate(SCENES)))
def test_each_kind_of_blank_page(seed, scene):
    with pytest.raises(ValueError, match="Write one digit"):
        read_picture(SCENES[scene](np.zeros((28, 28)), RNG(seed)))


@pytest.mark.parametrize("cropped", [False, True])
@pytest.mark.parametrize("pen", [2, 7, 24])
@pytest.mark.slow
def test_straight_strokes_from_edge_to_edge_are_not_taken_for_ruling(model, pen, cropped):
    sheets = [drawn(placed(digit, 276, (2, 2)), pen) for digit in range(10)]
    if cropped:
        sheets = [sheet.crop(ImageOps.invert(sheet).getbbox()) for sheet in sheets]
    assert model.predict([read_picture(encode(s)) for s in sheets]).tolist() == list(range(10))


@pytest.mark.parametrize("margin", [0, 30])
@pytest.mark.parametrize("face", ["DejaVuSans", "DejaVuSans-Bold"])
def test_printed_digits_keep_their_shape(face, margin):
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), f"fonts/ttf/{face}.ttf"), 120)
    for digit in "0123456789":
        sheet = Image.new("L", (200, 200))
        ImageDraw.Draw(sheet).text((20, 20), digit, 255, font)
        glyph = sheet.crop(sheet.getbbox())
        read = read_picture(encode(ImageOps.invert(ImageOps.expand(glyph, margin))))
        assert likeness(*(labkit.retina_code([np.array(x)], 10) for x in (read, glyph))) > 0.85, (
            digit
        )


def test_a_loose_stroke_is_kept_and_a_speck_is_not():
    body, bar = placed(5)
    whole = read_picture(encode(drawn([body, bar])))
    assert likeness(whole, read_picture(encode(drawn([body])))) < 0.8
    specked = read_picture(encode(drawn([body, bar, [(20, 250), (26, 250)]])))
    np.testing.assert_array_equal(specked, whole)


@pytest.mark.parametrize("sides", ["all", "top and left", "left and right", "box", "ring"])
def test_a_digit_in_a_cell_is_read_without_the_lines(model, sides):
    cells = [ImageOps.colorize(drawn(placed(d, 150, (65, 65))), "grey", "white") for d in range(10)]
    ends = {
        "top": (0, 25, 280, 27),
        "left": (20, 0, 21, 280),
        "right": (255, 0, 256, 280),
        "bottom": (0, 220, 280, 221),  # the digits stand on it
    }
    for pen in map(ImageDraw.Draw, cells):
        for side in ends if sides == "all" else set(ends) & set(sides.split()):
            pen.line(ends[side], "black", 5)
        if sides in ("box", "ring"):
            (pen.rectangle if sides == "box" else pen.ellipse)((25, 25, 255, 255), None, "black", 4)
    assert model.predict([read_picture(encode(c)) for c in cells]).tolist() == list(range(10))


@pytest.mark.parametrize(("number", "step"), [("10", 0.5), ("11", 0.25), ("11", 0.6), ("71", 0.6)])
def test_a_narrow_number_is_not_taken_for_one_digit(number, step):
    with pytest.raises(ValueError, match="more than one digit.*read_sheet"):
        read_picture(encode(written(number, step=step)))


@pytest.mark.parametrize("seed", [2, 7, 15, 17])
@pytest.mark.parametrize("fault", ["dark rules", "shadow"])
def test_a_blank_squared_page_has_no_digit(fault, seed):
    with pytest.raises(ValueError, match="Write one digit"):
        read_picture(photo(np.zeros((28, 28)), RNG(seed), "squared", fault, side=(220, 700)))


def turned(orientation, undo, format="JPEG"):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encode(TWO.transpose(undo), format, exif=exif.tobytes(), quality=95)


def with_alpha(ink, mode="RGBA"):
    return encode(
        Image.merge("LA", [Image.new("L", TWO.size, ink), ImageOps.invert(TWO)]).convert(mode)
    )


def card_with_clear_margin():
    return encode(ImageOps.expand(TWO.convert("RGBA"), 6, (0, 0, 0, 0)))


KINDS = {
    **{
        name: lambda name=name: encode(TWO, name)
        for name in ("JPEG", "GIF", "BMP", "TIFF", "WEBP", "PDF")
    },
    "EXIF 3": lambda: turned(3, Image.Transpose.ROTATE_180),
    "EXIF 6": lambda: turned(6, Image.Transpose.ROTATE_90),
    "EXIF 8": lambda: turned(8, Image.Transpose.ROTATE_270),
    "EXIF 2": lambda: turned(2, Image.Transpose.FLIP_LEFT_RIGHT),
    "HEIC": lambda: encode(TWO.convert("RGB"), "HEIF"),
    "HEIC, turned": lambda: turned(6, Image.Transpose.ROTATE_90, "HEIF"),
    "HEIC, mirrored": lambda: turned(2, Image.Transpose.FLIP_LEFT_RIGHT, "HEIF"),
    "light on dark": lambda: encode(ImageOps.invert(TWO)),
    "dark ink on nothing": lambda: with_alpha(0),
    "light ink on nothing": lambda: with_alpha(255, "LA"),
    "card with a clear margin": card_with_clear_margin,
    "palette": lambda: encode(ImageOps.colorize(TWO, "navy", "ivory").quantize(16)),
    "palette, clear paper": lambda: encode(TWO.convert("P"), transparency=255),
    "1-bit": lambda: encode(TWO.convert("1", dither=Image.Dither.NONE)),
    "16-bit": lambda: encode(Image.fromarray(np.array(TWO, np.uint16) * 200 + 9000)),
    "12 bits of 16": lambda: encode(Image.fromarray(np.array(TWO, np.uint16) * 16), "TIFF"),
    "float": lambda: encode(Image.fromarray(np.array(TWO, np.float32) / 255), "TIFF"),
    "CMYK": lambda: encode(TWO.convert("CMYK"), "JPEG"),
    "red on green": lambda: encode(ImageOps.colorize(TWO, (220, 40, 40), (40, 160, 40))),
    "50 megapixels": lambda: encode(TWO.resize((7100, 7100)), "JPEG"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_of_file_gives_the_same_digit(kind):
    assert likeness(read_picture(KINDS[kind]()), read_picture(encode(TWO))) > 0.93


def test_a_name_a_file_and_bytes_agree(tmp_path):
    path = tmp_path / "mon deux.jpg"  # the content decides, not the name
    path.write_bytes(content := encode(TWO))
    with path.open("rb") as file:
        for source in path, str(path), file, file, BytesIO(content), memoryview(content):
            np.testing.assert_array_equal(read_picture(source), read_picture(content))
    with pytest.raises(FileNotFoundError):
        read_picture(tmp_path / "absent.png")


def claiming(side):
    content = bytearray(encode(TWO))
    content[16:24] = struct.pack(">II", side, side)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


REFUSED = {
    "empty": (b"", "not a picture"),
    "text": (b"Dear teacher", "PNG or JPEG"),
    "half a PDF": (encode(TWO, "PDF")[:200], "cut short"),
    "two pages": (encode(TWO, "TIFF", save_all=True, append_images=[TWO]), "several pages"),
    "half a HEIC": (encode(TWO, "HEIF")[:-200], "cut short"),
    "half a file": (encode(TWO)[:400], "cut short"),
    "large": (claiming(13_000), "150 megapixels"),
    "vast": (claiming(100_000), "150 megapixels"),
    "tiny": (encode(np.eye(4)), "too small"),
    "a strip": (encode(np.ones((1, 300))), "too small|blank"),
    "a dot": (encode(drawn([[(99, 99), (106, 99)]])), "blank"),
    "black": (encode(np.zeros((50, 50))), "blank"),
    "noise": (encode(RNG(0).random((100, 100))), "blank"),
    "faint": (encode(0.9 - 0.03 * strokes(IMAGES[1], 70)), "too faint"),
    "two digits": (encode(drawn(placed(4, 100) + placed(2, 100, (150, 40)))), "more than one"),
    "a small neighbour": (encode(drawn(placed(8, 130) + placed(5, 75, (170, 95)))), "more than"),
    "array": (IMAGES[0], "Pass the name of a picture"),
    "text file": (StringIO("x"), '"rb"'),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusals(case):
    source, message = REFUSED[case]
    with pytest.raises(ValueError, match=message):
        read_picture(source)


@pytest.mark.parametrize("format", ["PNG", "JPEG", "GIF", "HEIF"])
def test_a_damaged_file_gives_an_image_or_a_sentence(format):
    rng, whole = RNG(0), encode(IMAGES[0] / 255, format)
    for _ in range(60):
        content = bytearray(whole)
        content[rng.integers(len(content))] = rng.integers(256)
        try:
            assert read_picture(content).shape == (28, 28)
        except ValueError as error:
            assert str(error).endswith(".")
