from io import BytesIO

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps
from scipy import ndimage

import labkit
from labkit import read_picture, read_sheet
from labkit.reading.picture_file import open_picture
from labkit.reading.pictures.sheet import digits_of, digits_of_drawing, open_sheet
from tests.helpers.picture_scenes import encode, photograph
from tests.helpers.picture_sheets import SHEETS, sheet_photo
from tests.helpers.picture_strokes import drawn, placed, written

IMAGES, LABELS = labkit.load_mnist("test")
RNG = np.random.default_rng


@pytest.fixture(scope="module")
def text_of():
    model = labkit.digit_recognizer().fit(*(part[:6000] for part in labkit.load_mnist()))
    return lambda rows: "/".join("".join(map(str, model.predict(row))) for row in rows)


# A 1 that touches its neighbour is not cut off, so touching digits have a test of their own.
@pytest.mark.parametrize(("seed", "kind"), [p for p in enumerate(SHEETS) if p[1] != "touching"])
@pytest.mark.slow
def test_each_kind_of_page(text_of, seed, kind):
    chosen = np.arange(16).reshape(2, 8) + 16 * seed
    rows = read_sheet(SHEETS[kind](IMAGES[chosen], RNG(seed), side=560))
    assert [(row.shape, row.dtype) for row in rows] == [((8, 28, 28), np.uint8)] * 2
    read = np.array(list(text_of(rows).replace("/", "")), int)
    assert np.sum(read == LABELS[chosen].ravel()) >= 13


@pytest.mark.parametrize("pen", [3, 10, 20])
@pytest.mark.parametrize("number", ["2027", "11", "10", "5", "458"])
def test_a_drawn_number(text_of, number, pen):
    rows = digits_of_drawing(open_picture(encode(written(number, pen))))
    assert text_of([[digit.image for digit in row] for row in rows]) == number


def test_places_are_those_of_the_drawing():
    sheet = written("27", pen=6)
    left, top, right, bottom = ImageOps.invert(sheet).getbbox()
    [[two, seven]] = digits_of_drawing(open_picture(encode(sheet)))
    assert np.allclose([two.box[1].start, seven.box[1].stop], [left, right], atol=2)
    assert np.allclose([two.box[0].start, two.box[0].stop], [top, bottom], atol=2)


def test_one_digit_is_read_as_read_picture_reads_it():
    file = encode(drawn(placed(3)))
    [[image]] = read_sheet(file)
    assert np.abs(image.astype(int) - read_picture(file)).mean() < 1


def test_the_stems_of_a_closely_cropped_number_are_not_ruling(text_of):
    sheet = written("191714")
    assert text_of(read_sheet(encode(sheet.crop(ImageOps.invert(sheet).getbbox())))) == "191714"


def test_touching_neighbours_are_cut_apart(text_of):
    lines = [line for x, digit in [(0, 7), (130, 0), (188, 0), (320, 3)] for line in at(digit, x)]
    [row] = digits_of(open_sheet(encode(drawn(lines, 5, (480, 160)))))
    assert text_of([[digit.image for digit in row]]) == "7003"


def at(digit, x, y=0, size=100):
    return placed(digit, size, (20 + x, 30 + y))


def test_a_row_may_curve_away_from_the_others(text_of):
    lines = [line for i in range(10) for line in at(i, 75 * i, 0, 40)]
    lines += [line for i in range(10) for line in at(9 - i, 75 * i, 80 + 1.7 * i**2, 40)]
    assert text_of(read_sheet(encode(drawn(lines, 3, (800, 320))))) == "0123456789/9876543210"


def test_small_digits_on_a_large_page(text_of):
    lines = [line for i in range(10) for line in at(i, 500 + 30 * i, 100, 18)]
    assert text_of(read_sheet(encode(drawn(lines, 2, (1400, 300))))) == "0123456789"


def test_a_digit_written_lightly_is_kept(text_of):
    sheet = np.array(written("6230")) / 255
    sheet[:, 330:] = 1 - 0.35 * (1 - sheet[:, 330:])
    assert text_of(read_sheet(encode(sheet))) == "6230"


def test_a_marker_so_thick_that_the_loops_nearly_close():
    [row] = read_sheet(encode(written("69", pen=52, step=1.1)))
    assert len(row) == 2 and (row > 128).sum(axis=(1, 2)).min() > 120


@pytest.mark.parametrize("extra", ["underline", "grid", "boxes"])
def test_lines_round_the_digits_are_left_out(text_of, extra):
    lines = [line for i in range(10) for line in at(i, 150 + 90 * (i % 5), 90 * (i // 5), 50)]
    sheet = drawn(lines, 4, (800, 260))
    pen, inset = ImageDraw.Draw(sheet), 6 * (extra == "boxes")
    for x, y in [(150 + 90 * (i % 5), 10 + 90 * (i // 5)) for i in range(10)]:
        if extra == "underline":
            pen.line([x, y + 76, x + 90, y + 76], 0, 3)
        else:
            pen.rectangle([x + inset, y + inset, x + 90 - inset, y + 90 - inset], None, 0, 2)
    assert text_of(read_sheet(encode(sheet))) == "01234/56789"


@pytest.mark.parametrize(
    ("ink", "ruling", "squared"),
    [(0.5, 0.3, True), (0.3, 0.3, True), (0.8, 0.65, False)],
    ids=["pen on squared", "pencil on squared", "dark rules"],
)
def test_strokes_that_run_along_the_ruling_are_kept(text_of, ink, ruling, squared):
    lines = [line for i, digit in enumerate([7, 2, 5, 0, 3]) for line in at(digit, 80 * i, 30, 50)]
    lines.append([(452, 60), (449, 110)])  # a 1, on an upright line of the squares
    rules = [[(0, y), (520, y)] for y in range(10, 220, 50)]
    rules += [[(x, 0), (x, 220)] for x in range(50, 520, 50) if squared]
    strokes, grid = (1 - np.array(drawn(each, 4, (520, 220))) / 255 for each in (lines, rules))
    assert text_of(read_sheet(encode((1 - ink * strokes) * (1 - ruling * grid)))) == "725031"


def test_a_wide_digit_in_thick_marker_is_not_cut_in_two(text_of):
    sheet = drawn(at(7, 0) + at(2, 280) + at(3, 400), 10, (540, 160))
    ImageDraw.Draw(sheet).ellipse((130, 28, 260, 132), None, 0, 18)
    assert text_of(read_sheet(encode(sheet))) == "7023"


def test_a_scratch_on_the_table_is_no_digit(text_of):
    sheet = ImageOps.expand(written("52"), 220, 130)
    ImageDraw.Draw(sheet).line([(40, 40), (70, 170)], 70, 6)
    assert text_of(read_sheet(encode(sheet))) == "52"


def test_a_row_that_climbs_towards_another_stays_apart_from_it(text_of):
    lines = [line for i in range(4) for line in at(i, 60 * i, 220 - 22 * i, 40)]
    lines += [line for i in range(3) for line in at(7 + i, 290 + 70 * i, 60 + 20 * i, 40)]
    lines += at(4, 270, 0, 40) + at(5, 350, 0, 40) + at(6, 430, 0, 40)
    lines += at(2, 0, 0, 40) + at(3, 60, 0, 40)
    assert text_of(read_sheet(encode(drawn(lines, 3, (540, 320))))) == "23456/789/0123"


def test_a_digit_in_two_wide_halves_is_one_digit():
    halves = [[(150, 40), (220, 35), (190, 75)], [(215, 85), (270, 110), (200, 130)]]
    [row] = read_sheet(encode(drawn(at(2, 0) + halves + at(7, 300), 5, (440, 160))))
    assert len(row) == 3


@pytest.mark.parametrize("angle", [0, 8])
def test_the_page_is_not_taken_for_a_light_digit_on_a_dark_table(text_of, angle):
    page = ImageOps.expand(written("507", pen=20, step=1), 40, 255).point(
        lambda grey: 70 + grey // 3
    )
    table = ImageOps.expand(page, 80, 60).rotate(angle, expand=True, fillcolor=60)
    assert text_of(read_sheet(encode(table))) == "507"


def test_the_grain_of_the_table_is_not_joined_to_a_digit(text_of):
    page = written("27", pen=12)
    page = page.crop(tuple(np.add(ImageOps.invert(page).getbbox(), [-25, -40, 25, 40])))
    table = np.array(ImageOps.expand(page.point(lambda grey: 60 + grey // 2), 80, 40)) / 255
    grain = ndimage.gaussian_filter(RNG(0).normal(size=table.shape), (1.5, 25))
    table += (table == 40 / 255) * (0.27 + 0.03 * grain / grain.std())
    [row] = digits_of(open_sheet(encode(table)))
    assert len(row) == 2 and max(digit.width / digit.height for digit in row) < 0.8


def test_a_thing_that_reaches_into_a_blank_picture_is_no_digit():
    sheet = Image.new("L", (300, 300), 200)
    ImageDraw.Draw(sheet).ellipse((286, 100, 320, 150), 40)
    with pytest.raises(ValueError, match="No digits were found"):
        read_sheet(encode(sheet))


@pytest.mark.parametrize("format", ["JPEG", "HEIF"])
def test_a_page_on_its_side_is_refused_unless_the_file_says_to_turn_it(format):
    page = Image.open(BytesIO(sheet_photo(IMAGES[:20].reshape(2, 10, 28, 28), RNG(0), side=500)))
    page, exif = page.transpose(Image.Transpose.ROTATE_90), Image.Exif()
    with pytest.raises(ValueError, match="on its side"):
        read_sheet(encode(page))
    exif[0x0112] = 6
    assert [len(row) for row in read_sheet(encode(page, format, exif=exif.tobytes()))] == [10, 10]


@pytest.mark.parametrize("angle", [45, 90, -45, -90])
@pytest.mark.parametrize("shape", [(1, 10), (2, 5)])
def test_ten_digits_that_are_turned_are_refused(shape, angle):
    page = Image.open(BytesIO(sheet_photo(IMAGES[:10].reshape(*shape, 28, 28), RNG(0), side=400)))
    with pytest.raises(ValueError, match="on its side or at a slant"):
        read_sheet(encode(page.rotate(angle, expand=True, fillcolor=page.getpixel((5, 5)))))


def test_a_tall_digit_does_not_swallow_its_neighbours(text_of):
    lines = at(3, 0, 0, 60) + at(5, 70, 0, 60) + at(2, 130, 0, 50) + at(1, 130, 0, 150)
    assert text_of(read_sheet(encode(drawn(lines, 4, (330, 210))))) == "3521"


def test_a_flat_0_is_a_digit_and_a_dash_is_not():
    sheet = drawn(at(3, 0) + at(7, 100) + at(8, 400) + [[(345, 80), (395, 78)]], 5, (540, 160))
    ImageDraw.Draw(sheet).ellipse((240, 65, 310, 100), None, 0, 5)
    [row] = digits_of(open_sheet(encode(sheet)))
    assert [round(digit.width / digit.height) for digit in row] == [1, 1, 2, 1]


@pytest.mark.parametrize("format", ["PDF", "TIFF"])
def test_every_page_of_a_file_is_read(text_of, format):
    file = encode(written("27"), format, save_all=True, append_images=[written("458")])
    assert text_of(read_sheet(file)) == "27/458"


@pytest.mark.parametrize("paper", ["ruled", "squared", "dark rules"])
def test_blank_ruled_paper_on_a_table_is_refused(paper):
    blank, rng = np.zeros((500, 400)), RNG(1)
    page = photograph(blank, rng, paper, "table", ruling=(0.03, 0.07), page_reach=(0.3, 0.45))
    with pytest.raises(ValueError, match="No digits were found"):
        read_sheet(page)


@pytest.mark.parametrize("fault", ["", "ruled", "squared", "dark rules", "shadow", "table"])
def test_a_blank_page_is_refused(fault):
    with pytest.raises(ValueError, match="No digits were found"):
        read_sheet(photograph(np.zeros((300, 400)), RNG(0), fault))


@pytest.mark.parametrize("shape", [(200, 200, 3), (1, 300), (300, 2), (9, 9)])
def test_noise_is_refused(shape):
    with pytest.raises(ValueError, match="No digits were found"):
        read_sheet(encode(RNG(0).random(shape)))


def test_too_many_marks_are_refused():
    corners = np.mgrid[10:1380:12, 10:1380:34].reshape(2, -1).T
    corners += RNG(0).integers(0, [7, 14], corners.shape)
    ones = drawn([[corner, corner + (0, 16)] for corner in corners], 2, (1400, 1400))
    with pytest.raises(ValueError, match="more than 4,000 separate marks"):
        read_sheet(encode(ones))
