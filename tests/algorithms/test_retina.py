import pickle

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import labkit
from tests.helpers import oracles


@pytest.mark.parametrize("seed", range(40))
def test_it_is_the_literal_definition(seed):
    random = np.random.default_rng(seed)
    height, width, rows, cols = (int(n) for n in random.integers(1, 14, 4))
    dtype = [np.uint8, np.int64, np.float32, np.float64][seed % 4]
    ink = random.random((30, height, width)) < random.random((30, 1, 1)) ** 3
    images = (ink * random.integers(1, 256, ink.shape)).astype(dtype)
    images[0] = 0
    for center in (True, False):
        expected = [oracles.retina(image, rows, cols, center, 16) for image in images]
        found = labkit.retina_code(images, rows, cols, center=center, max_value=16)
        np.testing.assert_allclose(found, expected, rtol=2e-7)


def test_real_digits_across_several_blocks_and_in_any_form(mnist):
    images = mnist[0][:3000]
    codes = labkit.retina_code(images, 7, 3)
    np.testing.assert_allclose(codes[::50], [oracles.retina(i, 7, 3) for i in images[::50]], 2e-7)
    np.testing.assert_array_equal(labkit.retina_code(images.reshape(-1, 784), 7, 3), codes)
    np.testing.assert_allclose(labkit.retina_code(images[:3].tolist(), 7, 3), codes[:3], 2e-7)


def test_the_coder_clones_pickles_and_is_tuned_in_a_pipeline(mnist):
    images, labels = (part[:600] for part in mnist)
    coder = pickle.loads(pickle.dumps(clone(labkit.RetinaCoder(4, 6, center=False))))
    expected = labkit.retina_code(images, 4, 6, center=False)
    np.testing.assert_array_equal(make_pipeline(coder).transform(images), expected)
    pipeline = make_pipeline(labkit.RetinaCoder(), labkit.PCA(), labkit.KNNClassifier())
    search = GridSearchCV(pipeline, {"retinacoder__rows": [2, 7]}, cv=3).fit(images, labels)
    assert search.best_params_ == {"retinacoder__rows": 7}
