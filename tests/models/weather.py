"""The generated weather of the golden runs."""

from tests import golden

LATITUDE = 46.0
FILES = {"gr4j": "gr4j_cemaneige", "hmets": "hmets", "hsami": "hsami", "mohyse": "mohyse"}


def forcing():
    table = golden.dated("models/forcing").rename(columns=lambda name: name.split("_")[0])
    return table[["tmin", "tmax", "rain", "snow"]]


def parameters(model, number=1):
    return golden.table(f"models/{FILES[model]}_parameters").loc[number].to_dict()
