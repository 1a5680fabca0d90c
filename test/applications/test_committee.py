"""What a map is like when no option is given."""

from pathlib import Path

import numpy as np
import pytest
from support import (
    STRIPES,
    areas,
    box,
    load,
    point,
    read,
    refusal,
    run,
    three_spectra,
    three_textures,
    write,
    write_labels,
)


def train(image, labels, *options):
    run(
        "TrainPNN",
        "-il",
        image,
        "-labels",
        labels,
        "-out",
        "model.json",
        "-figures",
        "figures.json",
        *options,
    )
    return load("figures.json")


def classify(image, *options, **variables):
    words = ("-in", image, "-model", "model.json", "-out", "map.tif", "-confidence", "confidence.tif")
    run("ClassifyPNN", *words, *options, **variables)
    return read("map.tif"), read("confidence.tif")


def test_a_border_lies_on_the_edge_and_has_no_rim_of_a_third_class(labels):
    """A window across the dark and the bright class is as grey and as rough as the third."""
    random = np.random.default_rng(0)

    def image(classes):
        return (
            np.array([60, 200, 130])[classes - 1] + random.normal(0, np.array([5, 5, 40])[classes - 1])
        ).astype(np.float32)

    train(write("stripes.tif", image(STRIPES)), labels)
    rows, cols = np.mgrid[:300, :300]
    disc = 1 + (np.hypot(rows - 151, cols - 147) < 70)
    assert (classify(write("disc.tif", image(disc)))[0] != disc).sum() < 20


def test_smoothing_removes_specks_and_can_be_turned_off_or_widened(labels):
    image = write("noisy.tif", three_spectra(noise=4000))
    train(image, labels, "-radius", 2)
    errors = [
        (classify(image, *words)[0] != STRIPES).mean() for words in (("-smooth", 0), (), ("-smooth", 24))
    ]
    assert errors == sorted(errors, reverse=True)
    assert errors[1] < errors[0] / 2


def test_a_single_network_refuses_smoothing(scene, labels):
    train(scene, labels, "-features", "stats.stddev")
    assert "-majority" in refusal(
        "ClassifyPNN", "-in", scene, "-model", "model.json", "-out", "map.tif", "-smooth", 10
    )


def test_threads_memory_and_boxes_change_no_bit(labels):
    values = np.tile(three_textures(rows=700), 3)
    values[290:330, 250:520] = 0
    image = write("large.tif", values, nodata=0)
    train(image, labels)
    expected = classify(image)
    np.testing.assert_array_equal(classify(image, "-ram", 1, OMP_NUM_THREADS="3"), expected)
    run("ClassifyPNN", "-in", image, "-model", "model.json", "-confidence", "part.tif?&box=197:281:111:53")
    np.testing.assert_array_equal(read("part.tif"), expected[1][281:334, 197:308])


def test_a_pixel_is_classified_while_it_has_half_of_its_bands(labels):
    values = three_spectra()
    train(write("whole.tif", values), labels)
    values[1, :200], values[2, 100:200], values[0, 150:200] = 0, 0, 0
    classes, confidence = classify(write("gaps.tif", values, nodata=0))
    assert (classes[:150] == STRIPES[:150]).mean() > 0.99
    assert not classes[150:200].any()
    assert np.isnan(confidence[150:200]).all()


def test_powers_give_the_map_of_their_decibels(labels):
    decibels = np.array([-22, -19, -13])[STRIPES - 1] + np.random.default_rng(0).normal(0, 5, (2, 300, 300))
    maps = []
    for values in (decibels, 10 ** (decibels / 10)):
        train(write("radar.tif", values.astype(np.float32)), labels)
        maps.append(classify("radar.tif")[0])
    assert (maps[0] == maps[1]).mean() > 0.999
    assert (maps[0] == STRIPES).mean() > 0.95


def test_foreign_ground_has_low_confidence_and_is_novel(labels):
    train(write("known.tif", three_spectra()), labels)
    values = three_spectra(1)
    values[:, 140:160, 40:60] = np.array([900, 600, 1500, 3400])[:, None, None]
    classes, confidence = classify(write("odd.tif", values), "-unknown.novel", 1)
    assert (classes[141:159, 41:59] == 4).all()
    assert confidence[141:159, 41:59].max() < 0.4
    familiar = np.s_[:130, 10:90]
    assert (classes[familiar] == 4).mean() < 0.02
    assert np.median(confidence[familiar]) > 0.95


def test_confidence_is_about_the_share_that_is_right():
    """Two classes in small fields, so alike that a fifth of the map is wrong."""
    random = np.random.default_rng(0)
    truth = random.integers(1, 3, (30, 30)).repeat(20, 0).repeat(20, 1)
    fields = random.normal(0, 0.55, (30, 30)).repeat(20, 0).repeat(20, 1)
    image = write("fields.tif", (truth + fields + random.normal(0, 0.3, truth.shape)).astype(np.float32))
    spots = random.integers(0, 600, (400, 2)).tolist()
    train(image, write_labels("points.geojson", [(int(truth[y, x]), point(x, y)) for x, y in spots]))
    classes, confidence = classify(image)
    assert (classes == truth).mean() < 0.9
    assert confidence.mean() == pytest.approx((classes == truth).mean(), abs=0.06)


def test_wide_windows_take_over_where_only_they_tell_the_classes_apart():
    """Both classes are the same two textures in equal shares, in squares of 128 or of 256 pixels."""
    random = np.random.default_rng(0)
    rows, cols = np.mgrid[:2048, :2048]
    side = np.where(cols < 1024, 128, 256)
    image = write(
        "squares.tif",
        (100 + 50 * ((rows // side + cols // side) % 2) + random.normal(0, 5, side.shape)).astype(np.uint8),
    )
    shapes = [
        (1 + (x > 1000), box(x + 2, y + 2, x + 510, y + 510))
        for x in range(0, 2048, 512)
        for y in range(0, 2048, 512)
    ]
    shapes.append((3, box(0, 0, 2, 2)))  # a class that cannot be tested has no say in it
    figures = train(image, write_labels("large.geojson", shapes), "-radius", 120)
    assert [scale["width"] for scale in figures["scales"]][-1] == 224
    assert (classify(image)[0] == 1 + (cols >= 1024)).mean() > 0.95


def test_the_report_names_the_mislabelled_area_and_the_band_that_matters():
    values = np.random.default_rng(0).normal(1000, 50, (3, 300, 300))
    values[1] += 200 * STRIPES
    shapes = [*areas(("a", "b", "c")), ("c", box(30, 80, 50, 100))]
    figures = train(
        write("scene.tif", values.astype(np.uint16)),
        write_labels("labels.geojson", shapes),
        "-report",
        "report.html",
    )
    (suspect,) = figures["suspects"]
    assert (suspect["class"], suspect["taken_for"]) == (3, 1)
    assert 30 <= suspect["column"] < 50
    assert 80 <= suspect["row"] < 100
    assert [band["importance"] > 0.2 for band in figures["bands"]] == [False, True, False]
    assert f"<td>{suspect['column']}<td>{suspect['row']}" in Path("report.html").read_text()


def test_priors_follow_the_map_unless_they_are_given(labels):
    values = np.concatenate([three_spectra(), np.tile(three_spectra(1)[..., :100], 3)], axis=2)
    train(write("mostly_first.tif", values), labels)
    priors = [each["prior"] for each in load("model.json")["classes"]]
    assert priors == pytest.approx(np.sqrt([4 / 6, 1 / 6, 1 / 6]), abs=0.02)
    train("mostly_first.tif", labels, "-priors", "equal")
    assert [each["prior"] for each in load("model.json")["classes"]] == [1, 1, 1]


def test_a_class_that_only_a_nearly_constant_band_shows_is_found():
    values = np.stack([three_textures(), np.zeros((300, 300), np.uint8) + 7])
    for top in (20, 120, 220):
        values[1, top : top + 3, 50:53] = 9
    shapes = [
        (1, box(10, 40, 290, 100)),
        (1, box(10, 150, 290, 200)),
        (2, box(50, 20, 53, 23)),
        (2, box(50, 120, 53, 123)),
    ]
    train(write("fires.tif", values), write_labels("labels.geojson", shapes))
    np.testing.assert_array_equal(classify("fires.tif")[0] == 2, values[1] == 9)


def test_one_point_a_class_is_enough():
    image = write("spectra.tif", three_spectra())
    figures = train(
        image, write_labels("points.geojson", [(c + 1, point(100 * c + 50, 150)) for c in range(3)])
    )
    assert figures["mean_recall"] is None
    assert (classify(image)[0] == STRIPES).mean() > 0.99


def test_single_pixels_whose_bands_leave_no_doubt_are_not_smoothed_away():
    values, truth = three_spectra(noise=200), STRIPES.copy()
    spots = np.random.default_rng(0).integers((0, 62), (300, 118), (100, 2))
    values[:, spots[:, 1], spots[:, 0]] = np.array([3000, 100, 3000, 1500])[:, None] + spots[:, 0]
    truth[spots[:, 1], spots[:, 0]] = 4
    shapes = [*areas(), *((4, point(x, y)) for x, y in spots[:10].tolist())]
    train(write("objects.tif", values), write_labels("labels.geojson", shapes))
    np.testing.assert_array_equal(classify("objects.tif")[0] == 4, truth == 4)


def test_a_broad_class_does_not_blur_two_tight_ones(labels):
    means, spreads = np.array([1000, 1060, 6000])[STRIPES - 1], np.array([4, 4, 1200])[STRIPES - 1]
    train(
        write(
            "waters.tif", np.random.default_rng(0).normal(means, spreads, (4, 300, 300)).astype(np.float32)
        ),
        labels,
    )
    assert (classify("waters.tif")[0] == STRIPES).mean() > 0.995


def test_a_sharp_border_is_not_novel(labels):
    train(write("known.tif", three_spectra()), labels)
    classes, confidence = classify(write("other.tif", three_spectra(1)), "-unknown.novel", 1)
    assert (classes[:, 94:106] == 4).mean() < 0.1
    assert np.median(confidence[:, 94:106]) > 0.95


def test_confidence_is_low_where_the_deciding_band_is_missing(labels):
    values = np.random.default_rng(0).normal(1000, 50, (4, 300, 300)).astype(np.float32)
    values[3] += 500 * STRIPES
    train(write("whole.tif", values), labels)
    values[3, :100], values[0, 200:] = np.nan, np.nan
    confidence = classify(write("gaps.tif", values))[1]
    assert np.median(confidence[:100]) < 0.45
    assert np.median(confidence[200:]) > 0.9
