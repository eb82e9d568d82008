"""One streamed tool loop in each SDK. Only the address, the key and the model's name are ours.

Usage: tool_loops.py SDK PROMPT_KEY...     It prints each prompt's final answer.
"""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable
from typing import Any

URL, TOKEN = os.environ["PROMPTGATE_URL"], os.environ["APP_TOKEN"]
QUESTION = "Is order 7 paid? Look it up."
SCHEMA: Any = {"type": "object", "properties": {"order": {"type": "integer"}}, "required": ["order"]}
ABOUT = "Says whether an order is paid."


def look_up(order: int) -> str:
    """Says whether an order is paid."""
    return f"Order {order} was paid."


async def openai_chat(model: str) -> str:
    from openai import OpenAI

    client = OpenAI(base_url=f"{URL}/v1", api_key=TOKEN)
    tools: Any = [
        {"type": "function", "function": {"name": "look_up", "description": ABOUT, "parameters": SCHEMA}}
    ]
    messages: list[Any] = [{"role": "user", "content": QUESTION}]
    while True:
        with client.chat.completions.stream(model=model, messages=messages, tools=tools) as stream:
            message = stream.get_final_completion().choices[0].message
        if not message.tool_calls:
            return message.content or ""
        messages.append(message)
        for call in message.tool_calls:
            result = look_up(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


async def openai_responses(model: str) -> str:
    from openai import OpenAI

    client = OpenAI(base_url=f"{URL}/v1", api_key=TOKEN)
    tools: Any = [{"type": "function", "name": "look_up", "description": ABOUT, "parameters": SCHEMA}]
    items: list[Any] = [{"role": "user", "content": QUESTION}]
    while True:
        with client.responses.stream(model=model, input=items, tools=tools) as stream:
            response = stream.get_final_response()
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        items += response.output
        for call in calls:
            result = look_up(**json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": result})


async def anthropic(model: str) -> str:
    from anthropic import Anthropic

    client = Anthropic(base_url=URL, api_key=TOKEN)
    tools: Any = [{"name": "look_up", "description": ABOUT, "input_schema": SCHEMA}]
    messages: list[Any] = [{"role": "user", "content": QUESTION}]
    while True:
        with client.messages.stream(model=model, max_tokens=200, messages=messages, tools=tools) as stream:
            content: Any = stream.get_final_message().content
        calls = [block for block in content if block.type == "tool_use"]
        if not calls:
            return "".join(block.text for block in content if block.type == "text")
        results = [
            {"type": "tool_result", "tool_use_id": it.id, "content": look_up(**it.input)} for it in calls
        ]
        messages += [{"role": "assistant", "content": content}, {"role": "user", "content": results}]


async def agents(model: str) -> str:
    from agents import Agent, Runner, function_tool, set_default_openai_client, set_tracing_disabled
    from openai import AsyncOpenAI

    set_default_openai_client(AsyncOpenAI(base_url=f"{URL}/v1", api_key=TOKEN))
    # Or the SDK sends its traces to OpenAI.
    set_tracing_disabled(True)
    # It reads all before the first slash as a provider's name.
    agent = Agent(name="Desk", model=f"openai/{model}", tools=[function_tool(look_up)])
    run = Runner.run_streamed(agent, QUESTION)
    async for _ in run.stream_events():
        pass
    return str(run.final_output)


async def pydantic_ai(model: str) -> str:
    from pydantic_ai import Agent
    from pydantic_ai.models.openai import OpenAIResponsesModel
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(base_url=f"{URL}/v1", api_key=TOKEN)
    agent = Agent(OpenAIResponsesModel(model, provider=provider), tools=[look_up])
    async with agent.run_stream(QUESTION) as run:
        return await run.get_output()


async def langchain(model: str) -> str:
    from langchain_core.tools import tool
    from langchain_openai import ChatOpenAI
    from pydantic import SecretStr

    ours = tool(look_up)
    chat = ChatOpenAI(model=model, base_url=f"{URL}/v1", api_key=SecretStr(TOKEN)).bind_tools([ours])
    messages: list[Any] = [("user", QUESTION)]
    while True:
        first, *rest = chat.stream(messages)
        message: Any = sum(rest, first)
        if not message.tool_calls:
            return str(message.text)
        messages += [message, *map(ours.invoke, message.tool_calls)]


LOOPS: list[Callable[[str], Awaitable[str]]] = [
    openai_chat,
    openai_responses,
    anthropic,
    agents,
    pydantic_ai,
    langchain,
]


async def main(sdk: str, *keys: str) -> None:
    loop = {loop.__name__: loop for loop in LOOPS}[sdk]
    for key in keys:
        print(await loop(f"prompt/{key}"))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
