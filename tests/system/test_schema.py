"""The JSON Schema, by an independent validator."""

import json

import jsonschema
import pytest
import yaml


def test_the_schema_takes_every_example_and_refuses_a_typo(hpasim, scenarios):
    schema = json.loads(hpasim("schema").stdout)
    texts = [path.read_text() for path in scenarios.rglob("*.yaml")]
    examples = [json.loads(json.dumps(yaml.safe_load(text), default=str)) for text in texts if "apiVersion" not in text]
    assert len(examples) > 10
    for example in examples:
        jsonschema.validate(example, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"pods": {"startupSecond": 5}}, schema)
