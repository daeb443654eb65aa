"""Which options a hunt gives to which items. The key shows few such pairs, and a hunt is for what it leaves out."""

from collections import defaultdict
from collections.abc import Hashable

from harness.catalog.items import Catalog
from harness.hunting.stock import Pairs


def likely_pairs(catalog: Catalog, keyed: Pairs) -> list[tuple[str, str]]:
    """Goods that share an option or come in one size, as two coffees do, are taken to share their other options."""
    own: dict[str, set[str]] = defaultdict(set)  # by the name of the goods
    links: dict[str, set[Hashable]] = defaultdict(set)
    for sku, name in keyed:
        item, option = catalog.items.get(sku), catalog.options.find(name)
        if item and option and not option.is_default:
            own[item.name].add(option.name)
            links[item.name].add(option.name)
            if any(item.attributes):
                links[item.name].add((item.unit, item.attributes))
    by_link: dict[Hashable, set[str]] = defaultdict(set)
    for goods, options in own.items():
        for link in links[goods]:
            by_link[link] |= options
    shared = {goods: {option for link in links[goods] for option in by_link[link]} for goods in own}
    # An option that the key never names goes to the goods that take the most.
    unnamed = {option.name for option in catalog.options.listed if option.name not in by_link}
    most = max(map(len, shared.values()), default=0)
    shared = {goods: options | unnamed if len(options) == most else options for goods, options in shared.items()}
    return [(item.sku, option) for item in catalog.items.values() for option in sorted(shared.get(item.name, ()))]
