"""`derive check --format html`, with the real checker."""

import json
import re
from html import unescape

import pytest

from derive.report.checked import articles

NOTES = r"""# Squares

$$\begin{aligned} (a+b)^2 &= (a+b)(a+b) \\ &= a^2 + 2ab + b^2 \\ &= a^2 + 2ab - b^2 \end{aligned}$$

Let $k = 3$. Typed: 6 * 7 = 42.

So $\frac{\eta}{2} \|g\|^2 + f(x) - f(y) \le \frac{\eta}{2} \|g\|^2 + g^T d$.
"""


def words(html):
    return " ".join(unescape(re.sub("<.*?>", "", html)).split())


def clicks(page):
    """The verdict of each sign, and the words that a click on it shows."""
    cards = dict(re.findall(r'<div popover id="(.*?)".*?>(.*?)</div>', page, re.S))
    signs = re.findall(r'<button class="sign (\w+)" id=".*?" popovertarget="(.*?)"', page)
    return [(verdict, words(cards[card])) for verdict, card in signs]


def listed(page):
    return re.findall(r'<li class="card.*?</li>', page, re.S)


@pytest.fixture
def page_of(write, command):
    def page_of(text, *options, name="a.md"):
        write(name, text)
        return command("check", "--format", "html", *options)[1]

    return page_of


def test_each_sign_opens_the_card_of_its_verdict(page_of):
    page = page_of(NOTES)
    verdicts, cards = zip(*clicks(page), strict=True)
    assert verdicts == ("proved", "proved", "refuted", "given", "proved", "unknown")
    assert "the left side is 4, the right side 2" in cards[2] and "did you mean +?" in cards[2]
    assert r"this holds if f(x) - f(y) \le g^T d" in cards[5]
    assert "<script" not in page and page.isascii()


def test_a_finding_is_typeset_and_leads_to_its_sign(page_of):
    page = page_of(NOTES)
    (finding,) = listed(page)
    assert words(re.search("<math.*?</math>", finding)[0]) == "a2+2ab+b2=a2+2ab−b2"
    assert "2ab <mark>-</mark> b^2" in finding
    anchor = re.search('href="#(.*?)"', finding)[1]
    assert f'<button class="sign refuted" id="{anchor}"' in page


def test_a_card_typesets_its_facts_and_quotes_whole_commands(page_of):
    text = r"Let $L = \frac{1}{2} \theta^2 + \theta$. $\frac{\partial L}{\partial \theta} = \theta - 1$"
    (finding,) = listed(page_of(text))
    reasons, slip = finding.split("<code>")
    assert "at θ = " in words(reasons) and "using L=12θ2+θ (line 1)" in words(reasons)
    assert words(slip).startswith(r"… = \theta - 1")


def test_a_typed_name_stays_as_it_was_typed(page_of):
    *_, (_, card) = clicks(page_of("Let loss_total = 2.\n\nloss_total + 1 = 3"))
    assert "using loss_total" in card


def test_a_power_of_a_matrix_stands_on_the_whole_matrix(page_of):
    page = page_of(r"$\begin{pmatrix} 1 \\ 2 \end{pmatrix}^T$")
    assert re.search("<msup><mrow><mo.*?</mtable><mo[^<]*</mo></mrow><mi>T</mi></msup>", page)


def test_links_that_the_baseline_holds_were_found(page_of):
    page = page_of("$2 + 2 = 5$", "--baseline", "old.json", "--write-baseline")
    assert "1 set aside" in page and "no links found" not in page


@pytest.mark.parametrize(("option", "count"), [("--strict", 2), ("-v", 6)])
def test_options_lengthen_the_list(page_of, option, count):
    assert len(listed(page_of(NOTES, option))) == count


def test_anchors_differ_between_documents_and_those_without_links_are_left_out(page_of, write):
    write("b.tex", r"\newcommand{\two}{2} $1 + 1 = \two$")
    write("c.md", "Only words.")
    page = page_of(NOTES)
    anchors = re.findall(r' id="(.*?)"', page)
    assert len(anchors) == len(set(anchors))
    assert len(clicks(page)) == 7 and "Only words" not in page


def test_a_notebook_is_quoted_as_typed(page_of):
    cell = {"cell_type": "markdown", "source": ["Voilà\n", r"$\frac{d}{dx} \sin x = \sin x$"]}
    (finding,) = listed(page_of(json.dumps({"nbformat": 4, "cells": [cell]}), name="a.ipynb"))
    assert "cell 1" in finding and r"= <mark>\sin</mark> x" in finding


def test_findings_outlive_a_fault_in_typesetting(page_of, monkeypatch):
    monkeypatch.setattr(articles, "typeset", lambda *_, **__: 1 / 0)
    page = page_of(NOTES)
    assert len(listed(page)) == 1 and "a.md: not typeset: division by zero" in page
