"""Run by the interpreter that has Inspect: writes one evaluation in each of its formats."""

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import Score, accuracy, includes, scorer
from inspect_ai.solver import generate, use_tools
from inspect_ai.tool import ToolError, tool


@tool
def stock():
    async def execute(part: str):
        """Count a part in stock.

        Args:
            part: The part's name.
        """
        if part != "bolts":
            raise ToolError("no such part")
        return "12 in stock. " * 20

    return execute


@scorer(metrics=[accuracy()])
def style():
    async def score(state, target):
        return Score(value="P")

    return score


def reply(messages, *settings):
    if messages[-1].role == "tool":
        output = ModelOutput.from_content("mockllm/model", "There are 12.")
    else:
        output = ModelOutput.for_tool_call("mockllm/model", "stock", {"part": messages[-1].text.split()[-1]})
    output.usage = ModelUsage()  # Otherwise Inspect downloads a tokenizer to count.
    return output


samples = [
    Sample("Count the bolts", target="12", id="bolts"),
    Sample("Count the nuts", target="TARGET", id="nuts"),
]
for log_format in ("json", "eval"):
    eval(
        Task(
            samples,
            solver=[use_tools(stock()), generate()],
            scorer=[includes(), style()],
            epochs=2,
            name="parts",
        ),
        model=get_model("mockllm/model", custom_outputs=reply),
        log_dir="logs",
        log_format=log_format,
        display="none",
    )
