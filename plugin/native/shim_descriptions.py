"""The plugin's one definition, written out as C, as a category file and as RDF."""

import json
from collections.abc import Iterable

from chordpath_plugin.vamp import descriptors as plugin
from chordpath_plugin.vamp.descriptors import OUTPUTS, PARAMETERS, Output, Parameter

_PREFIXES = {
    "af": "http://purl.org/ontology/af/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "doap": "http://usefulinc.com/ns/doap#",  # Sonic Visualiser runs no transform without it
    "foaf": "http://xmlns.com/foaf/0.1/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "vamp": "http://purl.org/ontology/vamp/",
    "": "#",
}

_quoted = json.dumps  # ASCII strings are written alike in JSON, C and Turtle


def c_header() -> str:
    fields = _c_fields(
        identifier=_quoted(plugin.IDENTIFIER),
        name=_quoted(plugin.NAME),
        description=_quoted(plugin.DESCRIPTION),
        maker=_quoted(plugin.LIBRARY),
        copyright=_quoted(plugin.RIGHTS),
        pluginVersion=plugin.VERSION,
    )
    return f"""#pragma once
#include "vamp_api.h"
#define PLUGIN_FIELDS {fields}
#define FINGERPRINT {plugin.FINGERPRINT}u
#define ERROR_PREFIX {_quoted(plugin.ERROR_PREFIX)}
#define LAUNCHER_SUFFIX {_quoted(plugin.LAUNCHER_SUFFIX)}
#define MAX_CHANNELS {plugin.MAX_CHANNELS}
#define PARAMETER_COUNT {len(PARAMETERS)}
#define OUTPUT_COUNT {len(OUTPUTS)}
extern const VampParameterDescriptor *PARAMETERS[PARAMETER_COUNT];
extern VampOutputDescriptor OUTPUTS[OUTPUT_COUNT];
"""


def c_tables() -> str:
    parameters = ",\n".join(
        f"&(VampParameterDescriptor){{{_c_parameter(parameter)}}}" for parameter in PARAMETERS
    )
    outputs = ",\n".join(f"{{{_c_output(output)}}}" for output in OUTPUTS)
    return f"""#include "descriptors.h"
const VampParameterDescriptor *PARAMETERS[] = {{{parameters}}};
VampOutputDescriptor OUTPUTS[] = {{{outputs}}};
"""


def category() -> str:
    return f"vamp:{plugin.KEY}::{plugin.CATEGORY}\n"


def rdf() -> str:
    """Turtle in the Vamp ontology, from which hosts learn what each output means."""
    library = [
        "a vamp:PluginLibrary",
        f"vamp:identifier {_quoted(plugin.LIBRARY)}",
        f"dc:title {_quoted(plugin.LIBRARY)}",
        "vamp:available_plugin :plugin",
    ]
    own = [
        "a vamp:Plugin",
        f"vamp:identifier {_quoted(plugin.IDENTIFIER)}",
        f"vamp:name {_quoted(plugin.NAME)}",
        f"dc:title {_quoted(plugin.NAME)}",
        f"dc:description {_quoted(plugin.DESCRIPTION)}",
        f"dc:rights {_quoted(plugin.RIGHTS)}",
        f"foaf:maker [ foaf:name {_quoted(plugin.LIBRARY)} ]",
        f'owl:versionInfo "{plugin.VERSION}"',
        "vamp:vamp_API_version vamp:api_version_2",
        "vamp:input_domain vamp:TimeDomain",
        *(f"vamp:parameter :parameter_{parameter.identifier}" for parameter in PARAMETERS),
        *(f"vamp:output :output_{output.identifier}" for output in OUTPUTS),
    ]
    subjects = {
        "library": library,
        "plugin": own,
        **{f"parameter_{each.identifier}": _rdf_parameter(each) for each in PARAMETERS},
        **{f"output_{each.identifier}": _rdf_output(each) for each in OUTPUTS},
    }
    return "".join(
        [f"@prefix {prefix}: <{address}> .\n" for prefix, address in _PREFIXES.items()]
        + [f"\n:{name} " + " ;\n    ".join(facts) + " .\n" for name, facts in subjects.items()]
    )


def _c_fields(**fields: object) -> str:
    return ", ".join(f".{name} = {value}" for name, value in fields.items())


def _c_names(names: tuple[str, ...]) -> str:
    return f"(const char *[]){{{', '.join(map(_quoted, names))}, 0}}" if names else "0"


def _c_naming(item: Parameter | Output) -> dict[str, str]:
    fields = ("identifier", "name", "description", "unit")
    return {field: _quoted(getattr(item, field)) for field in fields}


def _c_parameter(parameter: Parameter) -> str:
    return _c_fields(
        **_c_naming(parameter),
        minValue=f"{parameter.lowest:f}f",
        maxValue=f"{parameter.highest:f}f",
        defaultValue=f"{parameter.default:f}f",
        isQuantized=int(parameter.step > 0),
        quantizeStep=f"{parameter.step:f}f",
        valueNames=_c_names(parameter.choices),
    )


def _c_output(output: Output) -> str:
    lowest, highest = output.extents or (0, 0)
    return _c_fields(
        **_c_naming(output),
        hasFixedBinCount=1,
        binCount=len(output.bins),
        binNames=_c_names(output.bins),
        hasKnownExtents=int(output.extents is not None),
        minValue=lowest,
        maxValue=highest,
        isQuantized=int(output.whole_numbers),
        quantizeStep=int(output.whole_numbers),
        sampleType="vampFixedSampleRate" if output.timing == "frames" else "vampVariableSampleRate",
        sampleRate=f"{plugin.FRAME_RATE}f" if output.timing == "frames" else 0,
        hasDuration=int(output.timing == "regions"),
    )


def _rdf_list(names: Iterable[str]) -> str:
    return f"( {' '.join(map(_quoted, names))} )"


def _rdf_naming(item: Parameter | Output) -> list[str]:
    return [
        f"vamp:identifier {_quoted(item.identifier)}",
        f"dc:title {_quoted(item.name)}",
        f"dc:description {_quoted(item.description)}",
        f"vamp:unit {_quoted(item.unit)}",
    ]


def _rdf_parameter(parameter: Parameter) -> list[str]:
    facts = [
        "a vamp:QuantizedParameter" if parameter.step else "a vamp:Parameter",
        *_rdf_naming(parameter),
        f"vamp:min_value {parameter.lowest}",
        f"vamp:max_value {parameter.highest}",
        f"vamp:default_value {parameter.default}",
        f"vamp:value_names {_rdf_list(parameter.choices)}",
    ]
    return [*facts, f"vamp:quantize_step {parameter.step}"] if parameter.step else facts


def _rdf_output(output: Output) -> list[str]:
    facts = [
        "a vamp:DenseOutput" if output.timing == "frames" else "a vamp:SparseOutput",
        *_rdf_naming(output),
        'vamp:fixed_bin_count "true"',
        f"vamp:bin_count {len(output.bins)}",
        f"vamp:bin_names {_rdf_list(output.bins)}",
    ]
    if output.timing == "frames":
        return [*facts, f"vamp:computes_signal_type af:{output.meaning or 'Signal'}"]
    facts.append("vamp:sample_type vamp:VariableSampleRate")
    return [*facts, f"vamp:computes_event_type af:{output.meaning}"] if output.meaning else facts
