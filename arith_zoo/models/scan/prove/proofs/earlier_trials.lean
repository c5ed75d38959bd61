/-! ## The wiring: a trial of every digit, over the trials kept so far, for each pair of digits of a -/

def pairs : List Nat → List (Nat × Nat)
  | [] => []
  | [low] => [(low, 0)]
  | low :: high :: rest => (low, high) :: pairs rest

/-- A pass of a problem with `n` rows. -/
def attempt (n : Nat) (kept before : List Nat) (trial : Nat) : List Nat × Nat :=
  pass trial (n + 1 + spare) (0 :: kept) before 0

def chosen (n : Nat) (kept before : List Nat) : Nat :=
  best (fun trial => score trial (attempt n kept before trial).2) (base - 1)

/-- The kept trials and the last row. Each row brings down a pair of digits, from the highest. -/
def pairRows (n : Nat) : List (Nat × Nat) → List Nat × List Nat
  | [] => ([], [])
  | (low, high) :: higher =>
    let earlier := pairRows n higher
    let trial := chosen n earlier.1 (low :: high :: earlier.2)
    (trial :: earlier.1, (attempt n earlier.1 (low :: high :: earlier.2) trial).1)

def earlierTrials (a : List Nat) : List Nat × List Nat := pairRows (pairs a).length (pairs a)

theorem pairRows_digits (n a) : Digits answerBase (pairRows n a).1 ∧ Digits answerBase (pairRows n a).2 := by
  induction a with
  | nil => exact ⟨.nil, .nil⟩
  | cons _ _ ih => exact ⟨digits_cons.2 ⟨best_lt _, ih.1⟩, (pass_digits ..).1⟩

theorem openings_checked : ∀ trial < base, keepsAll trial 0 (-(trial * trial : Nat)) 1 yDigits = true := by
  decide +kernel

theorem ends_checked : (allBelow base fun trial => allBelow 100 fun message => (hint trial message).beq 0 ||
    allBelow yDigits fun y => allBelow yDigits fun next =>
      (ends trial).any (passes trial 0 next (passes trial 0 y message)).beq) = true := by decide +kernel

/-- The last two cells read 0 as x. -/
theorem pass_ends {trial} (small : trial < base) (n : Nat) : ∀ {xs ys message}, xs.length ≤ n → Reached trial message →
    Digits base xs → Digits base ys → (pass trial (n + 2) xs ys message).2 ∈ ends trial := by
  induction n with
  | zero =>
    intro xs ys message short reached _ dy
    obtain rfl := List.eq_nil_of_length_eq_zero (Nat.le_zero.1 short)
    have checked := Bool.or_eq_true_iff.1 (allBelow_iff.1 (allBelow_iff.1 ends_checked trial small) message reached.1)
    have all := checked.resolve_left fun h => Nat.ne_of_gt reached.2 (Nat.eq_of_beq_eq_true h)
    have ⟨_, member, same⟩ := List.any_eq_true.1 (allBelow_iff.1 (allBelow_iff.1 all _ dy.head) _ dy.tail.head)
    rw [last_message, last_message]
    rwa [← Nat.eq_of_beq_eq_true same] at member
  | succ n ih =>
    intro xs ys message short reached dx dy
    rw [last_message]
    exact ih (by rw [List.length_tail]; omega) (reached.keeps small dx dy).1 dx.tail dy.tail

/-- How much the square of `base * root` grows when `trial` is added to it. -/
def growth (root trial : Nat) : Nat := trial * (2 * (base * root) + trial)

theorem growth_le {root low high} (h : low ≤ high) : growth root low ≤ growth root high :=
  Nat.mul_le_mul h (Nat.add_le_add_left h _)

theorem attempt_spec {n kept before trial} (small : trial < base) (short : kept.length < n) (dk : Digits base kept)
    (dr : Digits base before) (fits : value before < base ^ (n + 2)) :
    let out := attempt n kept before trial
    let taken := growth (value kept) trial
    out.2 ∈ ends trial ∧ (taken ≤ value before → owes trial out.2 = 0 ∧ value out.1 + taken = value before) ∧
      (value before < taken → owes trial out.2 < 0) := by
  have first := keepsAll_sound (openings_checked trial small) Nat.one_pos dr.head
  constructor
  · obtain ⟨m, rfl⟩ : ∃ m, n = m + 1 := ⟨n - 1, by omega⟩
    rw [attempt, spare, last_message]
    exact pass_ends small m (Nat.le_of_lt_succ short) first.1 dk dr.tail
  · have outcome := settled (pass_lt ..) (pass_spec (xs := 0 :: kept) small (n + 1) first dk dr.tail)
    have whole : total trial (0 :: kept) before (-(trial * trial : Nat)) = value before - growth (value kept) trial := by
      simp only [total, xWeight, yWeight, growth, value, valueIn, show answerBase = base from rfl]
      grind
    rw [whole] at outcome
    simp only [total, show answerBase = base from rfl, value_drop fits, valueIn,
      List.drop_of_length_le (show (0 :: kept).length ≤ n + 1 + 1 by rw [List.length_cons]; omega)] at outcome
    simp only [attempt, value, spare, show n + 2 = n + 1 + 1 from rfl] at outcome fits ⊢
    omega

theorem exists_step {f : Nat → Nat} {y n} (low : f 0 ≤ y) (high : y < f n) : ∃ k < n, f k ≤ y ∧ y < f (k + 1) := by
  induction n with
  | zero => omega
  | succ n ih =>
    by_cases earlier : y < f n
    · have ⟨k, less, step⟩ := ih earlier
      exact ⟨k, by omega, step⟩
    · exact ⟨n, by omega, by omega, high⟩

theorem chosen_eq {n kept before trial} (small : trial < base) (short : kept.length < n) (dk : Digits base kept)
    (dr : Digits base before) (fits : value before < base ^ (n + 2)) (low : growth (value kept) trial ≤ value before)
    (high : value before < growth (value kept) (trial + 1)) : chosen n kept before = trial := by
  refine best_eq (by omega) fun rival le other => ?_
  have rival_small : rival < base := Nat.lt_of_le_of_lt le (by decide)
  have ⟨own_end, own_fits, _⟩ := attempt_spec small short dk dr fits
  have ⟨rival_end, rival_fits, rival_debt⟩ := attempt_spec rival_small short dk dr fits
  refine scores_checked _ small _ rival_small _ own_end (own_fits low).1 _ rival_end ?_
  rcases Nat.lt_or_gt_of_ne other with lower | higher
  · exact .inl ⟨lower, (rival_fits (Nat.le_trans (growth_le (Nat.le_of_lt lower)) low)).1⟩
  · exact .inr ⟨higher, rival_debt (Nat.lt_of_lt_of_le high (growth_le higher))⟩

/-- The rows so far hold the root of `number`, and what is left of it. -/
structure IsRoot (rows number : Nat) (out : List Nat × List Nat) : Prop where
  length : out.1.length = rows
  root : Digits base out.1
  left : Digits base out.2
  sum : value out.1 * value out.1 + value out.2 = number
  small : value out.2 ≤ 2 * value out.1

theorem IsRoot.next {n higher number low high} (h : IsRoot higher.length number (pairRows n higher))
    (short : higher.length < n) (low_small : low < base) (high_small : high < base) :
    IsRoot (higher.length + 1) (low + base * (high + base * number)) (pairRows n ((low, high) :: higher)) := by
  rw [pairRows]
  generalize pairRows n higher = earlier at h
  have ⟨length, dk, ds, sum, small⟩ := h
  rw [← length] at short ⊢
  have dr := digits_cons.2 ⟨low_small, digits_cons.2 ⟨high_small, ds⟩⟩
  have less : value (low :: high :: earlier.2) < growth (value earlier.1) base := by
    simp only [growth, value, valueIn, base] at small low_small high_small ⊢
    omega
  have fits : value (low :: high :: earlier.2) < base ^ (n + 2) := by
    have root_small := value_lt dk
    have room := Nat.pow_le_pow_right (show 0 < base by decide) short
    simp only [growth, value, Nat.succ_eq_add_one, Nat.pow_succ, base] at less root_small room ⊢
    omega
  have ⟨trial, trial_small, low, high⟩ := exists_step (by simp only [growth, Nat.zero_mul, Nat.zero_le]) less
  have written := ((attempt_spec trial_small short dk dr fits).2.1 low).2
  simp only [chosen_eq trial_small short dk dr fits low high]
  refine ⟨rfl, digits_cons.2 ⟨trial_small, dk⟩, (pass_digits ..).1, ?_, ?_⟩ <;>
    simp only [growth, value, valueIn] at written high sum ⊢ <;> grind

/-- The induction over rows. -/
theorem pairRows_spec {n a} (da : Digits base a) (short : (pairs a).length ≤ n) :
    IsRoot (pairs a).length (value a) (pairRows n (pairs a)) := by
  have none : IsRoot 0 0 (pairRows n []) := ⟨rfl, .nil, .nil, rfl, Nat.le_refl _⟩
  fun_induction pairs a with
  | case1 => exact none
  | case2 low => exact IsRoot.next (higher := []) (high := 0) none short da.head (by decide)
  | case3 low high rest ih => exact (ih da.tail.tail (Nat.le_of_succ_le short)).next short da.head da.tail.head

theorem earlierTrials_exact (a : Nat) :
    let out := earlierTrials (digits a)
    value out.1 ^ 2 + value out.2 = a ∧ a < (value out.1 + 1) ^ 2 := by
  have ⟨_, _, _, sum, small⟩ := pairRows_spec (digits_digits a) (Nat.le_refl _)
  simp only [earlierTrials, value, value_digits] at sum small ⊢
  grind

theorem root_eq {root left a : Nat} (h : root ^ 2 + left = a ∧ a < (root + 1) ^ 2) :
    root = Nat.sqrt a ∧ left = a - Nat.sqrt a ^ 2 := by
  simp only [Nat.pow_two] at h ⊢
  have low := Nat.mul_self_lt_mul_self_iff.1 (Nat.lt_of_le_of_lt (Nat.sqrt_le a) h.2)
  have high := Nat.mul_self_lt_mul_self_iff.1 (Nat.lt_of_le_of_lt (Nat.le.intro h.1) (Nat.lt_succ_sqrt a))
  obtain rfl : root = Nat.sqrt a := by omega
  omega
