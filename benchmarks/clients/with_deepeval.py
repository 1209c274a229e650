from common import CONCURRENCY, ITEMS, RUBRIC, URL
from deepeval import evaluate
from deepeval.evaluate.configs import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import GEval
from deepeval.models import LocalModel
from deepeval.test_case import LLMTestCase, SingleTurnParams

metric = GEval(
    name="done",
    evaluation_steps=[RUBRIC],
    evaluation_params=[SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT],
    model=LocalModel(model="deepeval", base_url=URL, api_key="none"),
)
result = evaluate(
    [LLMTestCase(input=item["task"], actual_output=item["output"]) for item in ITEMS],
    [metric],
    async_config=AsyncConfig(max_concurrent=CONCURRENCY),
    display_config=DisplayConfig(show_indicator=False, print_results=False, inspect_after_run=False),
    cache_config=CacheConfig(write_cache=False),
)
print(sum(case.success for case in result.test_results))
