"""Seeded storm cells whose links are known: they drift in a sheared wind, grow, merge and split."""

from collections import Counter

import numpy as np
from scipy import ndimage

SIDE = 400


def simulate(seed, count=60, frames=12, speed=10):
    """Yields each frame's labelled regions, with each cell's region and its parent cell."""
    random = np.random.default_rng(seed)
    heading = random.uniform(0, 2 * np.pi)

    def born(age):
        return {
            "at": random.uniform(-40, SIDE + 40, 2),
            "drift": random.normal(0, 0.7, 2),
            "size": random.uniform(3, 9),
            "stretch": random.uniform(0.8, 1.25),
            "life": random.uniform(8, 20),
            "age": age,
        }

    cells = [born(random.uniform(0, 8)) for _ in range(count)]
    parents, (rows, cols) = {}, np.mgrid[:SIDE, :SIDE]
    for _ in range(frames):
        discs = {}
        for number, cell in enumerate(cells):
            if cell["age"] < cell["life"]:
                radius = 2 + (cell["size"] - 2) * np.sin(np.pi * cell["age"] / cell["life"])
                x, y = cell["at"]
                discs[number] = np.hypot((cols - x) / cell["stretch"], (rows - y) * cell["stretch"]) < radius
        labels, _ = ndimage.label(np.any(list(discs.values()), 0), np.ones((3, 3)))
        yield labels, {n: labels[disc].max() for n, disc in discs.items() if disc.any()}, dict(parents)
        for number in discs:
            if random.random() < 0.02:
                parents[len(cells)] = number
                away = np.exp(1j * random.uniform(0, 2 * np.pi)) * 2
                drift = cells[number]["drift"] + (away.real, away.imag)
                cells.append({**cells[number], "drift": drift, "size": max(3, 0.7 * cells[number]["size"])})
        for cell in cells:
            x, y = cell["at"] / SIDE
            wind = speed * ((0.2 + 1.3 * y) + 0.4j * np.sin(2 * np.pi * x)) * np.exp(1j * heading)
            cell["at"] = cell["at"] + (wind.real, wind.imag) + cell["drift"] + random.normal(0, 0.3, 2)
            cell["age"] += 1
        cells += [born(0) for _ in range(random.poisson(count / 10))]


def true_links(frames):
    """Pairs of a frame with a region, and the same in the next frame."""
    return {
        ((frame, before[origin]), (frame + 1, region))
        for frame, ((_, before, _), (_, after, parents)) in enumerate(zip(frames, frames[1:], strict=False))
        for number, region in after.items()
        if (origin := number if number in before else parents.get(number)) in before
    }


def found_links(frames, regions, tracks):
    """Of TrackRegions' two layers. A frame's values are its labels, so `extreme` names the region."""
    label = {(each["track"], each["frame"]): int(each["extreme"]) for each in regions}
    seen = {each["track"]: [] for each in tracks}
    for track, frame in sorted(label):
        seen[track].append(frame)
    pairs = [((track, frame), (track, frame + 1)) for track, frame in label]
    for each in tracks:
        track, first, last = each["track"], seen[each["track"]][0], seen[each["track"]][-1]
        pairs += [
            ((each["split_from"], first - 1), (track, first)),
            ((track, last), (each["merged_into"], last + 1)),
        ]
    assert Counter(frame for _, frame in label) == {i: each[0].max() for i, each in enumerate(frames)}
    return {((a[1], label[a]), (b[1], label[b])) for a, b in pairs if a in label and b in label}
