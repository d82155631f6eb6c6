"""A LangChain chain that answers a question, and shows the lines behind each citation.

python examples/rag_with_citations.py ["QUESTION" [PROVIDER:MODEL]]

A chat model, such as huggingface:HuggingFaceTB/SmolLM2-135M-Instruct, needs `langchain`, its provider's
package and any key. Without one, the answer is the retrieved sentence that is closest to the question.
"""

import re
import sys
from pathlib import Path

from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda, RunnablePassthrough
from langchain_core.vectorstores import InMemoryVectorStore

import pincite
from pincite.langchain import PinciteEmbeddings, PinciteRetriever, locations

RULES = "Answer from the passages alone, and cite each claim like [1]. If they do not say, say so."
prompt = ChatPromptTemplate([("system", RULES), ("human", "{context}"), ("human", "{question}")])


def numbered(state):
    return "\n".join(f"[{n}] {' '.join(p.page_content.split())}" for n, p in enumerate(state["passages"], 1))


def quote_a_sentence(messages):
    """Stands in for a chat model."""
    _, context, question = (message.text for message in messages.to_messages())
    passages = [line.split(" ", 1) for line in context.splitlines()]
    quotes = [f"{sentence} {mark}" for mark, text in passages for sentence in re.split(r"(?<=\.) ", text)]
    store = InMemoryVectorStore.from_texts(quotes, PinciteEmbeddings())
    return store.similarity_search(question, k=1)[0].page_content


question = sys.argv[1] if len(sys.argv) > 1 else "How long did the average repair take?"
if len(sys.argv) > 2:
    from langchain.chat_models import init_chat_model

    # A local model would repeat the prompt, whose numbers would pass for citations.
    local = {"pipeline_kwargs": {"return_full_text": False}} if sys.argv[2].startswith("huggingface:") else {}
    model = init_chat_model(sys.argv[2], **local)
else:
    model = RunnableLambda(quote_a_sentence)

with pincite.Index(".pincite") as index:
    index.sync(Path(__file__).parent)
    retrieve = {"passages": PinciteRetriever(index=index, k=3), "question": RunnablePassthrough()}
    answer = RunnablePassthrough.assign(context=numbered) | prompt | model | StrOutputParser()
    result = (retrieve | RunnablePassthrough.assign(answer=answer)).invoke(question)

print(result["answer"])
for number, passage in enumerate(result["passages"], 1):
    if f"[{number}]" in result["answer"]:
        source, picture = passage.metadata["source"], f"citations/{number}.png"
        pincite.highlight_png(source, locations(passage), picture, crop=True)
        print(f"[{number}] {Path(source).name}, page {passage.metadata['page_label']}: {picture}")
