"""A LangChain chain that answers a question, and checks each of the answer's quotes against the page.

python examples/rag_with_citations.py ["QUESTION" [PROVIDER:MODEL]]

A chat model, such as huggingface:HuggingFaceTB/SmolLM2-135M-Instruct, needs `langchain`, its provider's
package and any key. Without one, a stand-in quotes the closest sentence, and then misquotes it to show the
check at work.
"""

import re
import sys
from pathlib import Path

from langchain_core.output_parsers import StrOutputParser
from langchain_core.prompts import ChatPromptTemplate
from langchain_core.runnables import RunnableLambda, RunnablePassthrough
from langchain_core.vectorstores import InMemoryVectorStore

import pincite
from pincite.langchain import PinciteEmbeddings, PinciteRetriever

RULES = (
    "Answer from the passages alone. Back each claim with the passages' own words between <q> and </q>. "
    "If they do not say, say so."
)
QUOTE = re.compile(r"<q>(.+?)</q>", re.DOTALL)
prompt = ChatPromptTemplate([("system", RULES), ("human", "{context}"), ("human", "{question}")])


def context(state):
    return "\n\n".join(passage.page_content for passage in state["passages"])


def quote_and_misquote(messages):
    """Stands in for a chat model."""
    _, passages, question = (message.text for message in messages.to_messages())
    store = InMemoryVectorStore.from_texts(re.split(r"(?<=\.) |\n+", passages), PinciteEmbeddings())
    sentence = store.similarity_search(question, k=1)[0].page_content.removeprefix("• ")
    return f"It says <q>{sentence}</q> It also says <q>{sentence.rstrip('.')} in 1987.</q>"


def checked(answer, passages, index):
    """The answer with a mark after each quote, and the citations that the marks' numbers stand for."""
    citations = []

    def mark(quote):
        citation = index.cite(quote[1], among=passages)  # without an index: pincite.cite
        if citation is None:
            return f"“{quote[1]}” [NOT PRINTED IN THESE WORDS]"
        citations.append(citation)
        return f"“{quote[1]}” [{len(citations)}]"

    marked, quotes = QUOTE.subn(mark, answer)
    return marked if quotes else f"{answer} [NO QUOTE TO CHECK]", citations


question = sys.argv[1] if len(sys.argv) > 1 else "How long did the average repair take?"
if len(sys.argv) > 2:
    from langchain.chat_models import init_chat_model

    # A local model would repeat the prompt, whose tags would pass for a quote.
    local = {"pipeline_kwargs": {"return_full_text": False}} if sys.argv[2].startswith("huggingface:") else {}
    model = init_chat_model(sys.argv[2], **local)
else:
    model = RunnableLambda(quote_and_misquote)

with pincite.Index(".pincite") as index:
    index.sync(Path(__file__).parent)
    retrieve = {"passages": PinciteRetriever(index=index, k=3), "question": RunnablePassthrough()}
    answer = RunnablePassthrough.assign(context=context) | prompt | model | StrOutputParser()
    result = (retrieve | RunnablePassthrough.assign(answer=answer)).invoke(question)
    text, citations = checked(result["answer"], result["passages"], index)

print(text)
for number, citation in enumerate(citations, 1):
    citation.highlight_png(picture := f"citations/{number}.png", crop=True)
    print(f"[{number}] {Path(citation.source).name}, {citation.page_range}: {picture}")
    print("   ", citation.sentence)
