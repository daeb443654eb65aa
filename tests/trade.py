"""A small bilingual catalog with the usual traps, and a short way to write order lines."""

from harness.catalog.items import Catalog, Item

ROWS = """sku,name,unit,pack,aliases,size,colour
T48,Clear tape,box,50 rolls,,48mm x 50m,
T60,Clear tape,box,40 rolls,,60mm x 50m,
GUN,Tape dispenser,piece,,,,
GM-B,Nitrile gloves,box,100 gloves,,Medium,Blue
GL-B,Nitrile gloves,box,100 gloves,,Large,Blue
GL-K,Nitrile gloves,box,100 gloves,,Large,Black
GX-K,Nitrile gloves,box,100 gloves,,Extra Large,Black
LAT,Latte,cup,,,,
CHAI,Chai Latte,cup,,,,
CUT,Utility knife,piece,,box cutter,,
SALT,Rock salt,kg,,,,
PIPE-1,Copper pipe,piece,,,1/2 in,
PIPE-2,Copper pipe,piece,,,1 1/2 in,
COLA-1,Cola,can,,,,
COLA-24,Cola,case,24 cans,,,
B250,택배박스,박스,50매,,250x200x150,
B300,택배박스,박스,50매,,300x250x200,
M250,택배봉투,묶음,100매,,250x350,회색
M320,택배봉투,묶음,100매,,320x400,분홍
ICE-S,아이스팩,박스,100개,,120x170,
ICE-L,아이스팩,박스,60개,,150x200,
AIR30,에어캡,롤,,,30cm,
AIR50,에어캡,롤,,뽁뽁이,50cm,
ROPE,노끈,롤,,,,
D1,[한빛]물만두350g,,,,,
D3,[한빛]물만두350g*3,,,,,
DYE-7A,Hair dye 7A,piece,,,,
DYE-7N,Hair dye 7N,piece,,,,
6101,Keg,piece,,,,
SOCK-1,1 gang socket,piece,,single socket,,
SOCK-2,2 gang socket,piece,,,,
SWITCH,Light switch,piece,,,,
DIM-1,1 gang 2 way dimmer,piece,,,,
DIM-2,2 gang 2 way dimmer,piece,,,,
FIG-A,Dried figs,bag,,,14.5 oz,
FIG-B,Dried figs,bag,,,14.50 oz,
K1,대파김치 국내산,개,,,,
K2,포기김치 국내산,개,,,,
K3,포기김치 중국산,개,,,,
70012345,전자저울,대,,,,
WEB,부직포,마,,,,
POT,Teapot,piece,,,,Ivory
POT-W,Teapot,piece,,,,White
DUV-4,Duvet 4 tog,piece,,,,
DUV-13,Duvet 13 tog,piece,,,,
"""
CATALOG = Catalog(
    {
        sku: Item(sku, name, unit, pack, tuple(filter(None, [alias])), tuple(attributes))
        for sku, name, unit, pack, alias, *attributes in (row.split(",") for row in ROWS.splitlines()[1:])
    },
    ("size", "colour"),
)
ALIASES = {"house tape": "T48", "늘 쓰는 끈": "ROPE"}


def lines(spec):
    """`T48 2; ?T48,T60; ?` confirms two of T48, asks between two items, and asks with no candidates."""
    found = []
    for head, *rest in map(str.split, filter(None, spec.split(";"))):
        if head.startswith("?"):
            found.append({"verdict": "ask", **({"candidates": head[1:].split(",")} if head[1:] else {})})
        else:
            found.append({"verdict": "confirm", "sku": head, "quantity": float(rest[0])})
            found[-1].update({"unit": rest[1]} if rest[1:] else {})
    return found


def brief(entry):
    """The reverse of `lines`, for an entry as JSON."""
    return "; ".join(
        f"{line['sku']} {line['quantity']:g}"
        if line["verdict"] == "confirm"
        else "?" + ",".join(line.get("candidates", []))
        for line in entry["lines"]
    )
