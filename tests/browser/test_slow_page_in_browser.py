"""A page so slow that anywidget gives up waiting for a widget's script (see `scripted.py`)."""

from playwright.sync_api import expect

from tests.helpers.picture_strokes import caption, draw, placed

STALL_EACH_SCRIPT = """() => {
    const create = URL.createObjectURL;
    URL.createObjectURL = blob => {
        const end = performance.now() + (blob.type.includes("javascript") ? 2100 : 0);
        while (performance.now() < end);
        return create(blob);
    };
}"""
CODE = """import labkit
images, labels = labkit.load_mnist()
labkit.widgets.drawing_pad(images[:3000], labels[:3000])"""


def test_the_pad_and_its_clock_still_hear_from_python(lab):
    with lab.run("") as page:
        page.evaluate(STALL_EACH_SCRIPT)
        lab.run_instead(page, CODE)
        expect(caption(page)).to_contain_text("This example is read as")
        expect(caption(page)).not_to_contain_text("Still learning")
        draw(page, placed(0))
        expect(caption(page)).to_contain_text("Read as 0.")
        expect(page.locator(".labkit-pad p")).to_be_empty()
