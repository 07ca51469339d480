import io
import socket

import cartopy
import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from matplotlib.image import imread

from analysis.diagnostics.decomposition import FRACTIONS
from analysis.figures.maps import variance_map
from analysis.figures.style import COMPONENT_COLOURS
from analysis.study.world import grid_cells


def test_a_gauge_is_drawn_in_its_place_and_colour_with_no_network(tmp_path, monkeypatch):
    monkeypatch.setitem(cartopy.config, "data_dir", tmp_path)
    monkeypatch.setattr(socket, "create_connection", None)
    gauges = pd.DataFrame([[1, 0, 0], [0.6, 0.4, 0], [1, 0, 0]], columns=FRACTIONS)
    gauges = gauges.assign(longitude=[20.0, 20.0, 135.0], latitude=[5.0, 5.0, -25.0])
    cells = grid_cells(gauges, FRACTIONS, "mean", 2500)
    assert cells[["fraction_seasonal", "gauges"]].to_numpy().tolist() == [[0.8, 2], [1, 1]]

    figure = variance_map(cells)
    image = imread(io.BytesIO(figure.encoded("png")))
    world = figure.axes[0]
    place = world.projection.transform_point(135, -25, cartopy.crs.PlateCarree())
    x, y = (world.transData + figure.transFigure.inverted()).transform(place)
    pixel = image[round((1 - y) * len(image)), round(x * image.shape[1]), :3]
    assert np.allclose(pixel, to_rgb(COMPONENT_COLOURS["seasonal"]), atol=0.05)
    assert not list(tmp_path.iterdir())
