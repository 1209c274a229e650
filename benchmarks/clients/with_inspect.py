import inspect_ai
from common import CONCURRENCY, ITEMS, RUBRIC, URL
from inspect_ai.dataset import Sample
from inspect_ai.model import GenerateConfig, ModelOutput, get_model
from inspect_ai.scorer import model_graded_qa
from inspect_ai.solver import solver


@solver
def recorded():
    async def solve(state, generate):
        state.output = ModelOutput.from_content("recorded", state.metadata["output"])
        return state

    return solve


config = GenerateConfig(max_connections=CONCURRENCY)
judge = get_model("openai-api/loopback/inspect", base_url=URL, api_key="none", config=config)
samples = [Sample(item["task"], target=RUBRIC, metadata={"output": item["output"]}) for item in ITEMS]
task = inspect_ai.Task(samples, solver=recorded(), scorer=model_graded_qa(model=judge))
(log,) = inspect_ai.eval(task, model="none", max_samples=CONCURRENCY, display="none")
print(round(log.results.scores[0].metrics["accuracy"].value * log.results.completed_samples))
