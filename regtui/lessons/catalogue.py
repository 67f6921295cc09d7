"""What comes with regtui."""

from regtui.data.datasets import DATASETS
from regtui.data.simulations import PREFIX, SIMULATIONS
from regtui.lessons.files import BUNDLED, read_lesson
from regtui.views.blocks import Block, Table


def datasets() -> list[Block]:
    real = {
        "name": list(DATASETS),
        "description": [dataset.description for dataset in DATASETS.values()],
        "credit": [dataset.credit for dataset in DATASETS.values()],
    }
    simulated = {
        "name": [PREFIX + name for name in SIMULATIONS],
        "description": [simulation.description for simulation in SIMULATIONS.values()],
        "settings": [", ".join(simulation.knobs) for simulation in SIMULATIONS.values()],
    }
    example = "Each also has a seed. To change a setting: regtui sim:line,n=50,seed=2"
    return [Table(real, "Datasets"), Table(simulated, "Simulations", [example])]


def lessons() -> list[Block]:
    columns = {"name": list(BUNDLED), "what it shows": [read_lesson(name).summary for name in BUNDLED]}
    return [Table(columns, "Lessons", ["To play one: regtui lesson NAME"])]
