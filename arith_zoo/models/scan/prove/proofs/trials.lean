/-! ## The wiring: a trial of every digit, for each digit of a -/

def attempt (b before : List Nat) (trial : Nat) : List Nat × Nat := pass trial (b.length + spare) b before 0

def chosen (b before : List Nat) : Nat := best (fun trial => score trial (attempt b before trial).2) (base - 1)

/-- The kept trials and the last row. Each row brings down a digit of a, from the highest. -/
def trials : List Nat → List Nat → List Nat × List Nat
  | [], _ => ([], [])
  | digit :: higher, b =>
    let earlier := trials higher b
    let trial := chosen b (digit :: earlier.2)
    (trial :: earlier.1, (attempt b (digit :: earlier.2) trial).1)

theorem trials_digits (a b) : Digits answerBase (trials a b).1 ∧ Digits answerBase (trials a b).2 := by
  induction a with
  | nil => exact ⟨.nil, .nil⟩
  | cons _ _ ih => exact ⟨digits_cons.2 ⟨best_lt _, ih.1⟩, (pass_digits ..).1⟩

theorem openings_checked : ∀ trial < base, keepsAll trial 0 0 base yDigits = true := by decide +kernel

theorem ends_checked : (allBelow base fun trial => allBelow 100 fun message => (hint trial message).beq 0 ||
    allBelow yDigits fun y => (ends trial).any (passes trial 0 y message).beq) = true := by decide +kernel

/-- The cell in the spare column reads 0 as x. -/
theorem pass_ends {trial} (small : trial < base) : ∀ {xs ys message}, Reached trial message → Digits base xs →
    Digits base ys → (pass trial (xs.length + 1) xs ys message).2 ∈ ends trial := by
  intro xs
  induction xs with
  | nil =>
    intro ys message reached _ dy
    have checked := Bool.or_eq_true_iff.1 (allBelow_iff.1 (allBelow_iff.1 ends_checked trial small) message reached.1)
    have all := checked.resolve_left fun h => Nat.ne_of_gt reached.2 (Nat.eq_of_beq_eq_true h)
    have ⟨_, member, same⟩ := List.any_eq_true.1 (allBelow_iff.1 all _ dy.head)
    rwa [← Nat.eq_of_beq_eq_true same] at member
  | cons x xs ih =>
    intro ys message reached dx dy
    rw [last_message, List.length_cons, List.tail_cons]
    exact ih (reached.keeps small dx dy).1 dx.tail dy.tail

theorem attempt_spec {b before trial} (small : trial < base) (db : Digits base b) (dr : Digits base before)
    (less : value before < base * value b) :
    let out := attempt b before trial
    out.2 ∈ ends trial ∧
      (trial * value b ≤ value before → owes trial out.2 = 0 ∧ value out.1 + trial * value b = value before) ∧
      (value before < trial * value b → owes trial out.2 < 0) := by
  have first := keepsAll_sound (openings_checked trial small) db.head dr.head
  constructor
  · cases b with
    | nil => exact absurd less (Nat.not_lt_zero _)
    | cons d ds =>
      rw [attempt, spare, last_message, List.length_cons, List.tail_cons]
      exact pass_ends (xs := ds) small first.1 db.tail dr.tail
  · have fits : valueIn base before < base ^ (b.length + 1) :=
      Nat.pow_succ' ▸ Nat.lt_of_lt_of_le less (Nat.mul_le_mul_left _ (Nat.le_of_lt (value_lt db)))
    have outcome := settled (pass_lt ..) (pass_spec small b.length first db.tail dr.tail)
    have weight : xWeight trial = -trial := by simp only [xWeight]; omega
    simp only [total, show answerBase = base from rfl, value_drop fits, List.drop_of_length_le (Nat.le_add_right ..),
      valueIn, weight, yWeight, Int.neg_mul, ← Int.natCast_mul] at outcome
    simp only [attempt, value, spare]
    omega

theorem chosen_eq {b before} (db : Digits base b) (dr : Digits base before) (less : value before < base * value b)
    (positive : 0 < value b) : chosen b before = value before / value b := by
  have small : value before / value b < base := (Nat.div_lt_iff_lt_mul positive).2 less
  refine best_eq (by omega) fun rival le other => ?_
  have rival_small : rival < base := Nat.lt_of_le_of_lt le (by decide)
  have ⟨own_end, own_fits, _⟩ := attempt_spec small db dr less
  have ⟨rival_end, rival_fits, rival_debt⟩ := attempt_spec rival_small db dr less
  refine scores_checked _ small _ rival_small _ own_end (own_fits (Nat.div_mul_le_self ..)).1 _ rival_end ?_
  rcases Nat.lt_or_gt_of_ne other with lower | higher
  · exact .inl ⟨lower, (rival_fits ((Nat.le_div_iff_mul_le positive).1 (Nat.le_of_lt lower))).1⟩
  · exact .inr ⟨higher, rival_debt ((Nat.div_lt_iff_lt_mul positive).1 higher)⟩

/-- The induction over rows. -/
theorem trials_spec {b} (db : Digits base b) (positive : 0 < value b) : ∀ {a}, Digits base a →
    Digits base (trials a b).2 ∧
      value (trials a b).2 + value b * value (trials a b).1 = value a ∧ value (trials a b).2 < value b := by
  intro a
  induction a with
  | nil => exact fun _ => ⟨.nil, rfl, positive⟩
  | cons digit higher ih =>
    intro da
    have ⟨digit_small, dh⟩ := digits_cons.1 da
    have ⟨ds, sum, remainder⟩ := ih dh
    have dr := digits_cons.2 ⟨digit_small, ds⟩
    have less : value (digit :: (trials higher b).2) < base * value b := by
      have most := Nat.mul_le_mul_left base remainder
      simp only [value, valueIn, Nat.mul_succ] at most ⊢
      omega
    have written := ((attempt_spec ((Nat.div_lt_iff_lt_mul positive).2 less) db dr less).2.1 (Nat.div_mul_le_self ..)).2
    have := Nat.lt_div_mul_add (a := value (digit :: (trials higher b).2)) positive
    simp only [trials, chosen_eq db dr less positive]
    generalize value (digit :: (trials higher b).2) / value b = trial at written this
    refine ⟨(pass_digits ..).1, ?_, by omega⟩
    simp only [value, valueIn] at sum written ⊢
    simp only [← sum, Nat.mul_add, Nat.mul_left_comm base, Nat.mul_comm _ trial]
    omega

theorem trials_exact (a : Nat) {b} (positive : 0 < b) :
    value (trials (digits a) (digits b)).1 = a / b ∧ value (trials (digits a) (digits b)).2 = a % b := by
  have h := (trials_spec (digits_digits b) (by rwa [value, value_digits]) (digits_digits a)).2
  simp only [value, value_digits] at h
  exact ((Nat.div_mod_unique positive).2 h).imp Eq.symm Eq.symm
