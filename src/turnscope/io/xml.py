"""Parsing the XML of ELAN files and of the corpora."""

from xml.etree.ElementTree import Element, ParseError, fromstring

from turnscope.core.errors import InputError


def parse_xml(text: str) -> Element:
    """Return the root element. Nothing that a DOCTYPE names is fetched, and entities may not be declared."""
    if "<!ENTITY" in text:
        raise InputError("declares XML entities, which no annotation format uses")
    try:
        return fromstring(text.lstrip())
    except ParseError as error:
        raise InputError(f"is truncated or not valid XML: {error}") from None
