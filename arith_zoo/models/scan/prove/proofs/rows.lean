/-! ## Rows that each read the row before -/

/-- The row before, as a cell sees it after the shift. -/
def shifted (before : List Nat) : List Nat := (0 :: 0 :: before).drop shift

/-- A pass for each digit of a list. The highest digit's comes first, and reads zeros as the row before. The digit
decides which row of the table the cells use. It and the higher digits decide what they read as x. -/
def rows (width : Nat) (row : Nat → Nat) (xs : Nat → List Nat → List Nat) : List Nat → List Nat
  | [] => []
  | digit :: higher => (pass (row digit) width (xs digit higher) (shifted (rows width row xs higher)) 0).1

/-- A bound on the first cell's y. Nothing stands below the ones of the row before. -/
def firstYs : Nat := if shift < 2 then 1 else yDigits

theorem shift_checked : shift = 0 ∧ yWeight * answerBase * answerBase = multiplier ∨
    shift = 1 ∧ yWeight * answerBase = multiplier ∨ shift = 2 ∧ yWeight = multiplier := by decide

theorem shifted_spec {before} (h : Digits yDigits before) :
    (shifted before).headD 0 < firstYs ∧ Digits yDigits (shifted before).tail ∧
      yWeight * valueIn answerBase (shifted before) = multiplier * valueIn answerBase before := by
  rcases shift_checked with ⟨place, weight⟩ | ⟨place, weight⟩ | ⟨place, weight⟩ <;>
    rw [shifted, firstYs, place, ← weight]
  · exact ⟨Nat.one_pos, digits_cons.2 ⟨by decide, h⟩, by simp [valueIn, Int.mul_assoc]⟩
  · exact ⟨Nat.one_pos, h, by simp [valueIn, Int.mul_assoc]⟩
  · exact ⟨h.head, h.tail, rfl⟩

theorem rows_digits (width row xs ds) : Digits answerBase (rows width row xs ds) := by
  cases ds with
  | nil => exact .nil
  | cons => exact (pass_digits ..).1

/-- The induction over rows. A row may overflow or be negative, so long as the last one fits. -/
theorem rows_exact {width row xs} (law : List Nat → Int) (empty : law [] = 0)
    (step : ∀ d ds, law (d :: ds) = xWeight (row d) * valueIn answerBase (xs d ds) + multiplier * law ds + opening d)
    (opens : ∀ d < base, ∀ ds, Digits base ds → row d < table.length ∧ Digits laterXs (xs d ds).tail ∧
      ∀ y < firstYs, Keeps (row d) 0 (opening d) ((xs d ds).headD 0) y)
    {ds} (hd : Digits base ds) {answer : Nat} (sum : law ds = answer) (fits : answer < answerBase ^ width) :
    valueIn answerBase (rows width row xs ds) = answer := by
  have congruent : ∃ left : Int,
      law ds = valueIn answerBase (rows width row xs ds) + (answerBase ^ width : Nat) * left := by
    clear sum
    induction ds with
    | nil => exact ⟨0, by simp [empty, rows, valueIn]⟩
    | cons d ds ih =>
      have ⟨earlier, before⟩ := ih (digits_cons.1 hd).2
      have ⟨small, dx, first⟩ := opens d (digits_cons.1 hd).1 ds (digits_cons.1 hd).2
      have ⟨y, dy, weight⟩ := shifted_spec (rows_digits width row xs ds)
      have ⟨left, h⟩ := pass_congruent small width (first _ y) dx dy
      refine ⟨left + multiplier * earlier, ?_⟩
      rw [total, weight] at h
      simp only [step, before, rows, Int.mul_add, Int.mul_left_comm (multiplier : Int)]
      omega
  have ⟨_, h⟩ := congruent
  have written : valueIn answerBase (rows width row xs ds) < answerBase ^ width := by
    cases ds with
    | nil => exact Nat.pow_pos (by decide)
    | cons => exact pass_lt ..
  have := (settled written h).1
  omega
