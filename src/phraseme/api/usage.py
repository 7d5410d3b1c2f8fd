"""`usage`: whether a use is idiomatic or literal."""

from phraseme.api.calling import frame_function, stream_function
from phraseme.api.given import Given, on_first_members
from phraseme.formats.inputs import Input, open_source
from phraseme.formats.outputs import Result
from phraseme.options import UsageOptions


def run(input: Input, options: UsageOptions) -> Result:
    """Is this use idiomatic or literal? One row per occurrence."""
    source = open_source(input, options)
    given = Given(source, options)

    from phraseme.identification.tagger import load_tagger
    from phraseme.idiomaticity.usage import with_usage

    tagger = load_tagger(options.model, "usage", options.precision, options.device)
    return Result(
        source,
        {"model": tagger.identity, "precision": options.precision},
        with_usage(tagger, given.texts()),
        lambda texts: given.tabulate(texts, ["idiomatic"], lambda *_: {}),
        lambda text: on_first_members(text, ["idiomatic"], lambda *_: {}),
    )


usage = frame_function("usage", run, UsageOptions)
iter_usage = stream_function("iter_usage", run, UsageOptions)
