"""Every public name is documented, and the API reference says what the docstrings do."""

import pytest

import turnscope as ts
from docs import reference

PUBLIC = reference.public_objects()


def sections(documented):
    return {section.kind.value: section.value for section in documented.docstring.parsed}


@pytest.mark.parametrize("documented", PUBLIC, ids=lambda documented: documented.name)
def test_a_public_name_is_documented_with_its_parameters_and_an_example(documented):
    members = reference.members_of(documented, PUBLIC) if documented.is_class else []
    assert [member.name for member in (documented, *members) if not member.docstring] == []
    assert "examples" in sections(documented) or documented.name not in ts.__all__
    for function in (documented, *members):
        if function.is_function:
            described = [parameter.name for parameter in sections(function).get("parameters", ())]
            parameters = [parameter.name for parameter in function.parameters if parameter.name not in ("self", "cls")]
            assert described == parameters, function.name


def test_the_reference_is_up_to_date():
    text = reference.PAGE.read_text(encoding="utf-8")
    assert all(f"\n### {name}\n" in text for name in ts.__all__)
    assert text == reference.page(), "run: python docs/reference.py"
