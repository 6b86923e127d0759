"""Between a `Category` and its record in a project or a category file."""

from phosa.formats.project_schema import CategoryRecord, PairRecord, ReachRecord
from phosa.model.category import Category, PartPair, Reach


def category_record(category: Category) -> CategoryRecord:
    return CategoryRecord(
        name=category.name,
        length_m=category.length_m,
        spread=category.spread,
        upright=category.upright,
        grounded=category.grounded,
        pairs=[
            PairRecord(p.part, p.body_part, p.worth, p.aligns, p.spread_deg, p.astride, p.only_with, p.way)
            for p in category.pairs
        ],
        reach=ReachRecord(category.reach.coarse, category.reach.fine, category.reach.depth_m),
        scale=category.scale,
        part_colours=dict(category.part_colours),
    )


def recorded_category(record: CategoryRecord) -> Category:
    return Category(
        name=record.name,
        length_m=record.length_m,
        spread=record.spread,
        upright=record.upright,
        grounded=record.grounded,
        pairs=tuple(map(_pair, record.pairs)),
        reach=Reach(record.reach.coarse, record.reach.fine, record.reach.depth_m),
        scale=record.scale,
        part_colours=record.part_colours,
    )


def _pair(record: PairRecord) -> PartPair:
    return PartPair(
        part=record.part,
        body_part=record.body_part,
        worth=record.worth,
        aligns=record.aligns,
        spread_deg=record.spread_deg,
        astride=record.astride,
        only_with=record.only_with,
        way=record.way,
    )
