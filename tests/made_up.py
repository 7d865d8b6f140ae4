"""Made-up values that several tests plant."""

from mantlet.samples import expand

GITHUB_TOKEN = expand("ghp_<%alnum:36%>")
OPENAI_KEY = expand("sk-proj-<%alnum:74%>T3BlbkFJ<%alnum:74%>")
PASSWORD = "plum-orbit-4471"
EMAIL = "mira.okafor@brightfold.io"
