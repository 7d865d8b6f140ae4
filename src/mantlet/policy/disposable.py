"""What a build or a tool makes again, so that deleting it loses nothing."""

from mantlet.policy.wildcards import Wildcards

_GENERATED = Wildcards(
    """node_modules __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .venv venv .eggs *.egg-info
    .ipynb_checkpoints htmlcov .coverage .nyc_output .next .nuxt .svelte-kit .turbo .parcel-cache .angular .vite .cache
    .sass-cache .dart_tool .stack-work .terraform bower_components deriveddata cmakefiles cmake-build-* .ds_store
    thumbs.db *.pyc *.pyo *.py[co] *.py[cod] *.o *.class *.tmp *.swp *.orig *.rej *~ *.tsbuildinfo .eslintcache
    .expo .docusaurus .astro .wrangler .serverless .aws-sam .pnpm-store .build-cache *.gcda *.gcno
    *.pdb *.ilk .vs""".split()  # noqa: SIM905
)
_BUILD_OUTPUT = Wildcards(
    """build _build .build dist out .output target obj coverage coverage.* .gradle tmp .tmp temp cache logs _site pods
    *.log *.log.* *.bak *.so *.a *.map *.out *.pid *.mo *.whl *.gcov *.profraw *.obj testresults""".split()  # noqa: SIM905
)


def is_generated(path: str) -> bool:
    """By a name that means nothing else, wherever it stands."""
    return _GENERATED.any_of(path.lower().split("/"))


def is_disposable(path_in_project: str) -> bool:
    """Within a project, names such as `build` and `out` count too."""
    return is_generated(path_in_project) or _BUILD_OUTPUT.any_of(path_in_project.lower().split("/"))
