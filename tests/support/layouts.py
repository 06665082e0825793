"""Layouts, as a frontend applies them."""


def applied(updates):
    """Each update's elements by id, once its layout has been applied."""
    tables, elements = {}, {}
    for update in updates:
        if update.HasField("layout"):
            layout = update.layout
            elements = ({} if layout.whole else elements) | {e.id: e for e in layout.elements}
            tables[update.cursor.seq] = elements = {
                key: element for key, element in elements.items() if key not in layout.removed
            }
    return tables
