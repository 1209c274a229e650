from common import CONCURRENCY, ITEMS, RUBRIC, URL
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_evals import Case, Dataset
from pydantic_evals.evaluators import LLMJudge

OUTPUTS = {item["task"]: item["output"] for item in ITEMS}


async def recorded(task):
    return OUTPUTS[task]


model = OpenAIChatModel("pydantic", provider=OpenAIProvider(base_url=URL, api_key="none"))
dataset = Dataset(
    name="items",
    cases=[Case(name=item["id"], inputs=item["task"]) for item in ITEMS],
    evaluators=[LLMJudge(rubric=RUBRIC, model=model, include_input=True)],
)
report = dataset.evaluate_sync(recorded, max_concurrency=CONCURRENCY, progress=False)
print(sum(result.value for case in report.cases for result in case.assertions.values()))
