"""Making up CSV files and workbooks."""

import csv
import io
import zipfile


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def workbook(sheets, strings="", formats=(), hidden=()):
    """An xlsx file, from the XML inside each sheet."""
    parts = {
        "workbook.xml": "".join(
            f'<sheet name="{name}" r:id="r{n}" state="{"hidden" if name in hidden else "visible"}"/>'
            for n, name in enumerate(sheets)
        ),
        "_rels/workbook.xml.rels": "".join(
            f'<Relationship Id="r{n}" Target="worksheets/{n}.xml"/>' for n in range(len(sheets))
        ),
        "sharedStrings.xml": strings,
        "styles.xml": "".join(f"<numFmt numFmtId='{n}' formatCode='{f}'/>" for n, f in enumerate(formats, 1))
        + f"""<cellXfs>{"".join(f'<xf numFmtId="{n}"/>' for n in range(len(formats) + 1))}</cellXfs>""",
        **{f"worksheets/{n}.xml": content for n, content in enumerate(sheets.values())},
    }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(f"xl/{name}", f'<part xmlns="urn:sheet" xmlns:r="urn:links">{content}</part>')
    return data.getvalue()


def inline(*rows):
    cell = '<c t="inlineStr"><is><t>{}</t></is></c>'
    return "".join(f"<row>{''.join(map(cell.format, row))}</row>" for row in rows)
