"""What a scene holds and what it leaves out, in a few lines."""

from collections import Counter, defaultdict

from phosa.cli.console import counted
from phosa.model.scene import Omission, Scene


def headline(scene: Scene) -> str:
    if not scene.instances:
        return "nothing to reconstruct, so the scene is empty"
    people = sum(instance.is_person for instance in scene.instances)
    objects = Counter(instance.category for instance in scene.instances if not instance.is_person)
    kinds = f" ({_listed(objects)})" if objects else ""
    return (
        f"{counted(people, 'person', 'people')}, {counted(objects.total(), 'object')}{kinds}, "
        f"{counted(len(scene.contacts), 'contact')}"
    )


def omissions(scene: Scene) -> list[str]:
    """One line for each reason, with its remedy."""
    left_out: dict[Omission, Counter[str]] = defaultdict(Counter)
    for occluder in scene.occluders:
        left_out[occluder.omission][occluder.observation.category] += 1
    return [
        f"Seen but not reconstructed: {_listed(categories)} ({omission.reason}). {omission.remedy}"
        for omission, categories in left_out.items()
    ]


def _listed(categories: Counter[str]) -> str:
    return ", ".join(name if count == 1 else f"{name} x {count}" for name, count in categories.most_common())
