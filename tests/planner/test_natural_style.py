"""Plans as a language model words them when nobody has shown it the vocabulary. A model wrote them."""

# ruff: noqa: E501
import json

from app.budget import Spent
from app.planner.questions import read_plan
from tests.planner.fakes import BO, CY, DEE, candidate, task

TASK = task(candidates=(candidate(DEE, 5, 91.5), candidate(CY, 2, 96)), spent=Spent(search_calls=3))

# The top pick, the narration and the reason.
PLANS = [
    (DEE, "Looking for photos of Dee Ferry with Bo Sample.", "Dee Ferry has the highest co-appearance count (5) with solid confidence."),
    (CY, "Searching for images of Cy Bridge alongside Bo Sample.", "Cy Bridge has the highest confidence at 96% across 2 co-appearances."),
    (DEE, "Checking whether Dee Ferry appears in any photos with Bo Sample.", "With 5 co-appearances at 91.5% confidence, Dee Ferry is the strongest candidate."),
    (DEE, "Expanding the search through Dee Ferry to reach Bo Sample.", "Dee Ferry appears with Ada Example in 5 photos, more than any other candidate."),
    (CY, "Trying Cy Bridge as a bridge to Bo Sample.", "Highest recognition confidence (96) among the untried candidates."),
    (DEE, "Exploring Dee Ferry and Cy Bridge as possible links to Bo Sample.", "Both candidates exceed the 80% threshold; Dee Ferry has more co-appearances."),
    (CY, "Now looking for a photo that shows Cy Bridge and Bo Sample together.", "The confidence threshold is met comfortably, at 96."),
    (DEE, "Let's see if Dee Ferry has been photographed with Bo Sample.", "Five shared photos make Dee Ferry the most robust option."),
    (DEE, "Searching for Dee Ferry with Bo Sample at public events.", "Dee Ferry's 5 co-appearances outweigh Cy Bridge's slightly higher confidence."),
    (CY, "Next, I'll look for Cy Bridge in photos with the target.", "Cy Bridge offers the best balance of count and confidence."),
    (DEE, "Following the Dee Ferry lead toward Bo Sample.", "The scores are close, so the higher count of 5 decides it."),
    (CY, "Attempting to verify a co-appearance between Cy Bridge and Bo Sample.", "A confidence of 96 may lead to a stronger chain."),
    (DEE, "Querying for images featuring Dee Ferry and Bo Sample.", "Dee Ferry is Ada Example's most frequent photo partner, with 5 sightings."),
    (DEE, "Moving on to Dee Ferry, who appears with Ada Example in 5 photos.", "Highest coappearCount (5) and bestCoappearConfidence above 90."),
    (CY, "Investigating whether Cy Bridge shares a frame with Bo Sample.", "Cy Bridge: 2 co-appearances, 96% confidence. Dee Ferry: 5 co-appearances, 91.5% confidence."),
    (DEE, "Prioritizing Dee Ferry for the next round of image searches.", "Frequent co-appearances suggest Dee Ferry is widely photographed."),
    (DEE, "Looking for a verified photo linking Dee Ferry to Bo Sample.", "Dee Ferry has 5 verified photos with the frontier and 12 search calls remain."),
    (CY, "Testing Cy Bridge first, then Dee Ferry.", "Cy Bridge edges out Dee Ferry on confidence (96 vs 91.5)."),
    (DEE, "Scanning public photos for Dee Ferry next to Bo Sample.", "Top candidate by count; confidence is well above the threshold of 80."),
    (CY, "Seeking visual evidence of Cy Bridge with Bo Sample.", "Selected for high confidence despite a lower count."),
    (DEE, "I am searching for photos that include both Dee Ferry and Bo Sample.", "Dee Ferry has the most evidence, which gives the best odds of reaching the target."),
    (DEE, "Branching out from Ada Example via Dee Ferry.", "5 co-appearances >= 2, and 91.5 > 80."),
    (CY, "Running searches for Cy Bridge and Bo Sample.", "Neither candidate has failed yet, and Cy Bridge scores highest."),
    (DEE, "Checking event photos for Dee Ferry and Bo Sample.", "Repeated sightings lower the risk of a false match."),
    (CY, "Trying to connect Cy Bridge to Bo Sample through a shared photo.", "Cy Bridge was recognized with 96% confidence in 2 images with Ada Example."),
    (DEE, "Widening the net with Dee Ferry.", "Dee Ferry has met the threshold in 5 separate photos."),
    (DEE, "Looking for Dee Ferry and Bo Sample in the same picture.", "The count (5) and the confidence (91.5) are both high, and the budget is ample."),
    (CY, "Pursuing Cy Bridge as the most promising intermediary.", "Its near-perfect score makes this the safest first hop."),
    (DEE, "Searching for related photos of Dee Ferry and Bo Sample.", "Dee Ferry leads on co-appearance count, with Cy Bridge as a backup."),
    (CY, "Examining photos of Cy Bridge for any sign of Bo Sample.", "High-confidence match with Ada Example; no hops used so far."),
    (DEE, "Continuing with Dee Ferry, looking for a shot with Bo Sample.", "Dee Ferry co-appears most often with the current frontier."),
    (DEE, "Hunting for a red-carpet photo of Dee Ferry with Bo Sample.", "As a well-known actor, Dee Ferry is likely to be photographed widely."),
    (CY, "Starting with Cy Bridge to find a path to Bo Sample.", "Best confidence score of the 2 candidates."),
    (DEE, "Looking for photos of Dee Ferry or Cy Bridge with Bo Sample.", "Dee Ferry (count 5, confidence 91.5) and Cy Bridge (count 2, confidence 96) are the only candidates."),
    (DEE, "Dee Ferry looks like the best route, so I'm checking for photos with Bo Sample.", "More co-appearances usually mean more public photos to work with."),
    (CY, "Verifying whether Cy Bridge and Bo Sample were ever pictured together.", "Cy Bridge's 96% match is the most reliable link from Ada Example."),
    (DEE, "Focusing the next queries on Dee Ferry.", "Dee Ferry has over twice as many co-appearances as Cy Bridge."),
    (CY, "Searching for Cy Bridge + Bo Sample.", "Confidence 96/100 with 2 sightings."),
    (DEE, "We are checking Dee Ferry against Bo Sample.", "She has 5 photos with Ada Example, and her best score is 91.5."),
    (CY, "Looking for a direct photo of Cy Bridge with Bo Sample to complete the chain.", "Cy Bridge has strong evidence and hasn't been tried yet."),
]  # fmt: skip


def read(pick, narration, reason):
    answer = {
        "nextCandidates": [pick.name],
        "searchQueries": [f"{pick.name} {BO.name}", f"{pick.name} {BO.name} event"],
        "narration": narration,
        "stop": False,
        "reason": reason,
    }
    return read_plan(json.dumps(answer), TASK)


def test_every_plan_keeps_its_pick_and_most_keep_their_words():
    plans = [read(*written) for written in PLANS]

    assert [plan.picks for plan in plans] == [(pick,) for pick, _, _ in PLANS]
    assert (
        sum(plan.narration == narration for plan, (_, narration, _) in zip(plans, PLANS, strict=True)) >= 36
    )
    assert sum(plan.reason == reason for plan, (_, _, reason) in zip(plans, PLANS, strict=True)) >= 31
